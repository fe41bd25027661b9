import { setTimeout as sleep } from 'node:timers/promises';

const FIRST_GAP_MS = 25;
const WIDEST_GAP_MS = 1000;
const RECOVERY = 0.95;

/**
 * Spaces out all of a client's calls once AWS throttles one: the quota is the account's, and is not published. The
 * SDK's adaptive mode does much the same, but its waits cannot be aborted, and would outlast a lost Lease.
 */
export class RateLimiter {
  readonly #signal: AbortSignal;
  #gapMs = 0;
  #slowedAt = 0;
  #lastTurn: Promise<number> = Promise.resolve(0);

  constructor(signal: AbortSignal) {
    this.#signal = signal;
  }

  /** Waits until a call may start, and gives that time. */
  turn(): Promise<number> {
    this.#lastTurn = this.#lastTurn.then(async (previous) => {
      const wait = Math.max(previous, this.#slowedAt) + this.#gapMs - performance.now();
      if (wait >= 1) await sleep(wait, undefined, { signal: this.#signal });
      return performance.now();
    });
    return this.#lastTurn;
  }

  accepted(): void {
    this.#gapMs *= RECOVERY;
  }

  throttled(startedAt: number): void {
    // Calls that were already under way say nothing about the new limiter.
    if (startedAt < this.#slowedAt) return;
    this.#gapMs = Math.min(WIDEST_GAP_MS, Math.max(FIRST_GAP_MS, this.#gapMs * 2));
    this.#slowedAt = performance.now();
  }
}
