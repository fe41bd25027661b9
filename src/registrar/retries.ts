import { retryDelay } from '../base/backoff.ts';

export interface RetryOptions {
  signal: AbortSignal;
  /** The wait after a first failure. */
  firstRetryMs?: number | undefined;
}

/** A back-off of its own for each thing that has failed, by id. */
export class Retries {
  readonly #options: RetryOptions;
  readonly #byId = new Map<string, { failures: number; timer: NodeJS.Timeout | undefined }>();

  constructor(options: RetryOptions) {
    this.#options = options;
    options.signal.addEventListener('abort', () => {
      for (const { timer } of this.#byId.values()) clearTimeout(timer);
    });
  }

  ids(): string[] {
    return [...this.#byId.keys()];
  }

  /** How many times in a row it has failed. */
  failures(id: string): number {
    return this.#byId.get(id)?.failures ?? 0;
  }

  isWaiting(id: string): boolean {
    return this.#byId.get(id)?.timer !== undefined;
  }

  failed(id: string, maxMs: number, retry: () => void): void {
    if (this.#options.signal.aborted) return;
    const failures = this.failures(id) + 1;
    this.forget(id);
    const due = (): void => {
      this.#byId.set(id, { failures, timer: undefined });
      retry();
    };
    this.#byId.set(id, { failures, timer: setTimeout(due, retryDelay(failures, maxMs, this.#options.firstRetryMs)) });
  }

  forget(id: string): void {
    clearTimeout(this.#byId.get(id)?.timer);
    this.#byId.delete(id);
  }
}

/** Runs a job now and then every `everyMs`, until the signal is aborted. After a failure it backs off instead. */
export function repeat(
  job: () => Promise<void>,
  everyMs: number,
  { signal, firstRetryMs }: RetryOptions,
  onError: (error: unknown) => void,
): void {
  let timer: NodeJS.Timeout | undefined;
  let failures = 0;
  const run = async (): Promise<void> => {
    try {
      await job();
      failures = 0;
    } catch (error) {
      failures++;
      if (!signal.aborted) onError(error);
    }
    const delay = failures === 0 ? everyMs : retryDelay(failures, Math.max(everyMs, 15_000), firstRetryMs);
    if (!signal.aborted) timer = setTimeout(() => void run(), delay);
  };
  signal.addEventListener('abort', () => clearTimeout(timer));
  void run();
}
