/** A busy API server asks for up to 32 s. This bounds what a faulty proxy can ask for. */
const MAX_SECONDS = 300;

/**
 * Remembers each `Retry-After` by request, so that it also holds for a caller that gives up and then
 * retries on a schedule of its own.
 */
export class RetryAfter {
  readonly #notBefore = new Map<string, number>();

  /** Returns whether the header was a number of seconds, the only form that the API server sends. */
  record(request: string, header: string | undefined): boolean {
    if (!/^\d+$/.test(header ?? '')) return false;
    for (const known of this.#notBefore.keys()) if (this.remainingMs(known) === 0) this.#notBefore.delete(known);
    this.#notBefore.set(request, performance.now() + Math.min(Number(header), MAX_SECONDS) * 1000);
    return true;
  }

  remainingMs(request: string): number {
    return Math.max(0, (this.#notBefore.get(request) ?? 0) - performance.now());
  }
}
