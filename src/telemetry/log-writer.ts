// Writes the log in the background. pino's own destination throws when a write fails, and at exit it retries for ever.
import { write, writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Counter } from 'prom-client';
import { retryDelay } from '../base/backoff.ts';

export const droppedLines = new Counter({
  name: 'podwire_log_dropped_lines_total',
  help: 'Log lines that could not be written.',
  registers: [],
});

/** Each write costs a trip to another thread, so lines are collected for this long. */
const BATCH_MS = 50;
/** At exit, a write that has taken this long counts as blocked. */
const BLOCKED_MS = 500;
const NEWLINE = 0x0a;

const writeAsync = promisify(write);

export class LogWriter {
  readonly #fd: number;
  /** Its pages take no memory until they are used. */
  readonly #backlog: Buffer;
  #length = 0;
  #timer: NodeJS.Timeout | undefined;
  #draining: Promise<void> | undefined;
  #writeStarted: number | undefined;
  /** Whether the output ends in part of a line. */
  #midLine = false;

  constructor(fd: number, maxBytes = 8 << 20) {
    this.#fd = fd;
    this.#backlog = Buffer.allocUnsafeSlow(maxBytes);
  }

  write(line: string): void {
    if (this.#length + Buffer.byteLength(line) > this.#backlog.length) return droppedLines.inc();
    this.#length += this.#backlog.write(line, this.#length);
    this.#timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  /** Calls `done` once every line is written or dropped. */
  flush(done?: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#draining ??= this.#drain().finally(() => (this.#draining = undefined));
    if (done) void this.#draining.then(done);
  }

  /** Makes one attempt at the last lines, which matter most after a crash. */
  flushAtExit(): void {
    if (this.#writeStarted === undefined) {
      try {
        if (this.#length > 0) writeSync(this.#fd, this.#backlog, 0, this.#length);
      } catch {
        // There is nowhere left to report it.
      }
    } else if (performance.now() - this.#writeStarted > BLOCKED_MS) {
      // An exit waits for the thread that is writing, for example to a terminal that is paused.
      process.kill(process.pid, 'SIGKILL');
    }
  }

  async #drain(): Promise<void> {
    let failures = 0;
    while (this.#length > 0) {
      try {
        const batch = this.#backlog.subarray(0, this.#length);
        this.#writeStarted = performance.now();
        const { bytesWritten } = await writeAsync(this.#fd, batch).finally(() => (this.#writeStarted = undefined));
        this.#midLine = this.#backlog[bytesWritten - 1] !== NEWLINE;
        this.#backlog.copyWithin(0, bytesWritten, this.#length);
        this.#length -= bytesWritten;
        failures = 0;
        if (bytesWritten === batch.length && this.#length > 0) await sleep(BATCH_MS);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') return this.#dropBacklog();
        await sleep(retryDelay(++failures, 100, 2), undefined, { ref: false });
      }
    }
  }

  #dropBacklog(): void {
    const lines = this.#backlog.toString('latin1', 0, this.#length).split('\n');
    droppedLines.inc(lines.filter(Boolean).length);
    // A line break ends the partial line, so that the next one can be parsed.
    this.#length = this.#midLine ? this.#backlog.write('\n') : 0;
  }
}
