import { setTimeout as sleep } from 'node:timers/promises';
import { type Logger, pino } from 'pino';
import { LogWriter } from './log-writer.ts';

export type Log = Logger;

/** How long an exit waits for the log. */
const FLUSH_MS = 1000;

/** One JSON object a line, on standard output unless a command's results go there. */
export function createLog(level: string, stream: 'stdout' | 'stderr' = 'stdout'): Log {
  // Node.js makes a pipe non-blocking when it first opens process.stdout or process.stderr.
  const writer = new LogWriter(process[stream].fd);
  process.on('exit', () => writer.flushAtExit());
  return pino({ level, base: null, formatters: { level: (label) => ({ level: label }) } }, writer);
}

/** Ends the process once the log is written, or after a second if it cannot be. */
export async function exitAfterFlush(log: Log, status: number): Promise<never> {
  await Promise.race([new Promise((resolve) => log.flush(resolve)), sleep(FLUSH_MS)]);
  process.exit(status);
}
