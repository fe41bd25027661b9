import { retryDelay } from '../base/backoff.ts';
/** How work on one source ended: in step, with a write of its own refused, or with the whole registry failing. */
export type SyncResult = 'unchanged' | 'written' | 'refused' | 'unavailable';

/** Half a second, doubling up to `mostMs`. The spread keeps a DaemonSet's pods from all coming back together. */

/** After this many failures in a row, `settled` stops waiting. */
const PATIENCE = { refused: 3, unavailable: 5 };

interface Retry {
  failures: number;
  timer: NodeJS.Timeout | undefined;
}

/** The sources that need a look. Each is worked on once at a time, and again if it changed meanwhile. */
export class WorkQueue {
  readonly #concurrency: number;
  readonly #work: (uid: string) => Promise<SyncResult>;
  readonly #signal: AbortSignal;
  /** What changed in the cluster goes before what is only being checked again. */
  readonly #urgent = new Set<string>();
  readonly #routine = new Set<string>();
  readonly #busy = new Set<string>();
  readonly #retries = new Map<string, Retry>();
  readonly #outage: Retry = { failures: 0, timer: undefined };
  #scheduled = false;
  #onTurn: (() => void) | undefined;

  constructor(concurrency: number, work: (uid: string) => Promise<SyncResult>, signal: AbortSignal) {
    this.#concurrency = concurrency;
    this.#work = work;
    this.#signal = signal;
    signal.addEventListener('abort', () => {
      for (const { timer } of [this.#outage, ...this.#retries.values()]) clearTimeout(timer);
    });
  }

  /** How many sources are not known to be in step. */
  get size(): number {
    return new Set([...this.#urgent, ...this.#routine, ...this.#busy, ...this.#retries.keys()]).size;
  }

  get paused(): boolean {
    return this.#outage.timer !== undefined;
  }

  changed(uid: string): void {
    this.#routine.delete(uid);
    this.#urgent.add(uid);
    this.#schedule();
  }

  /** Like `changed`, but behind the others, and not before the source's back-off is over. */
  recheck(uid: string): void {
    if (this.#urgent.has(uid) || this.#retries.get(uid)?.timer) return;
    this.#routine.add(uid);
    this.#schedule();
  }

  /** Waits until there is nothing left to try. True if every source is in step. */
  settled(): Promise<boolean> {
    return new Promise((resolve) => {
      this.#onTurn = () => {
        if (this.#busy.size > 0) return;
        if (this.#signal.aborted || this.#outage.failures >= PATIENCE.unavailable) return resolve(false);
        if (this.#urgent.size + this.#routine.size > 0) return;
        const retries = [...this.#retries.values()];
        if (retries.every(({ failures }) => failures >= PATIENCE.refused)) resolve(retries.length === 0);
      };
      this.#signal.addEventListener('abort', () => this.#schedule());
      this.#schedule();
    });
  }

  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      this.#startWork();
      this.#onTurn?.();
    });
  }

  #startWork(): void {
    if (this.#signal.aborted || this.paused) return;
    for (const waiting of [this.#urgent, this.#routine]) {
      for (const uid of waiting) {
        if (this.#busy.size >= this.#concurrency) return;
        if (this.#busy.has(uid)) continue;
        waiting.delete(uid);
        this.#busy.add(uid);
        void this.#work(uid).then((result) => this.#finish(uid, result));
      }
    }
  }

  #finish(uid: string, result: SyncResult): void {
    this.#busy.delete(uid);
    const earlier = this.#retries.get(uid);
    clearTimeout(earlier?.timer);
    this.#retries.delete(uid);

    if (result === 'refused') {
      const retry = { failures: earlier?.failures ?? 0, timer: undefined };
      this.#retries.set(uid, retry);
      this.#backOff(retry, 60_000, () => this.recheck(uid));
    } else if (result === 'unavailable') {
      // To the back, so that one source which always meets this cannot keep the others from their turn.
      this.recheck(uid);
      if (!this.paused) this.#backOff(this.#outage, 15_000, () => this.#schedule());
    } else if (result === 'written') this.#outage.failures = 0;
    this.#schedule();
  }

  #backOff(retry: Retry, mostMs: number, then: () => void): void {
    if (this.#signal.aborted) return;
    retry.timer = setTimeout(
      () => {
        retry.timer = undefined;
        then();
      },
      retryDelay(++retry.failures, mostMs),
    );
  }
}
