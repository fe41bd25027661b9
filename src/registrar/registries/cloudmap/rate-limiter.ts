const FIRST_GAP_MS = 25;
const WIDEST_GAP_MS = 1000;
const RECOVERY = 0.95;

type Waiter = { resolve: (startedAt: number) => void; reject: (error: unknown) => void };

/**
 * Spaces out all of a client's calls once AWS throttles one: the quota is the account's, and is not published. The
 * SDK's adaptive mode does much the same, but its waits cannot be aborted, and would outlast a lost Lease.
 */
export class RateLimiter {
  readonly #wait: (ms: number) => Promise<void>;
  readonly #urgent: Waiter[] = [];
  readonly #others: Waiter[] = [];
  #releasing = false;
  #gapMs = 0;
  #slowedAt = 0;
  #lastStart = 0;

  constructor(wait: (ms: number) => Promise<void>) {
    this.#wait = wait;
  }

  /** Waits until a call may start, and gives that time. An urgent call goes before all others that are waiting. */
  acquire(urgent: boolean): Promise<number> {
    return new Promise((resolve, reject) => {
      (urgent ? this.#urgent : this.#others).push({ resolve, reject });
      if (!this.#releasing) void this.#release();
    });
  }

  accepted(): void {
    this.#gapMs *= RECOVERY;
  }

  throttled(startedAt: number): void {
    // Calls that were already under way say nothing about the new rate.
    if (startedAt < this.#slowedAt) return;
    this.#gapMs = Math.min(WIDEST_GAP_MS, Math.max(FIRST_GAP_MS, this.#gapMs * 2));
    this.#slowedAt = performance.now();
  }

  async #release(): Promise<void> {
    this.#releasing = true;
    try {
      while (this.#urgent.length + this.#others.length > 0) {
        const delay = Math.max(this.#lastStart, this.#slowedAt) + this.#gapMs - performance.now();
        if (delay >= 1) await this.#wait(delay);
        this.#lastStart = performance.now();
        (this.#urgent.shift() ?? this.#others.shift())?.resolve(this.#lastStart);
      }
    } catch (error) {
      for (const { reject } of [...this.#urgent.splice(0), ...this.#others.splice(0)]) reject(error);
    }
    this.#releasing = false;
  }
}
