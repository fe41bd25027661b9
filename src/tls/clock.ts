// The API server's clock decides whether a certificate is valid, so replicas go by it and not by their own.
import type { Log } from '../telemetry/log.ts';

export interface LocalClock {
  /** Milliseconds since 1970. It may be wrong, and may jump. */
  wall(): number;
  /** Milliseconds since any fixed moment. It stands still while the machine is suspended. */
  monotonic(): number;
}

export const SYSTEM_CLOCK: LocalClock = { wall: () => Date.now(), monotonic: () => performance.now() };

/** Well above a `Date` header's precision of one second, and the time that an answer can take. */
const TOLERANCE_MS = 60_000;

export class ApiServerClock {
  readonly #local: LocalClock;
  readonly #log: Log;
  /** The API server's time and the local wall clock, each less the monotonic clock. */
  #serverOffset: number;
  #wallOffset: number;
  #skewed = false;

  constructor(local: LocalClock, log: Log) {
    this.#local = local;
    this.#log = log;
    this.#serverOffset = this.#wallOffset = local.wall() - local.monotonic();
  }

  /** The last time that the API server gave, plus what has passed since. */
  now(): number {
    return this.#serverOffset + this.#local.monotonic();
  }

  /** Takes the `Date` of an answer. Without one, the local clock has to do. */
  set(serverTime = this.#local.wall()): void {
    this.#serverOffset = serverTime - this.#local.monotonic();
    const skewMs = this.#local.wall() - serverTime;
    const skewed = Math.abs(skewMs) > TOLERANCE_MS;
    if (skewed && !this.#skewed) {
      const skewSeconds = Math.round(skewMs / 1000);
      this.#log.warn({ skewSeconds }, "this machine's clock differs from the API server's; using the API server's");
    }
    this.#skewed = skewed;
  }

  /** Whether the local wall clock has jumped since the last call, as it does after a suspend. */
  hasJumped(): boolean {
    const before = this.#wallOffset;
    this.#wallOffset = this.#local.wall() - this.#local.monotonic();
    return Math.abs(this.#wallOffset - before) > TOLERANCE_MS;
  }
}
