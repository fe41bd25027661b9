import { destination, type Logger, pino } from 'pino';

export type Log = Logger;

/**
 * One JSON object a line, on standard output unless a command's results go there. Lines are written in the
 * background, so that a stuck log collector cannot stop a review; past 8 MiB of backlog they are dropped.
 */
export function createLog(level: string, stream: 'stdout' | 'stderr' = 'stdout'): Log {
  return pino(
    { level, base: null, formatters: { level: (label) => ({ level: label }) } },
    destination({
      fd: stream === 'stdout' ? 1 : 2,
      sync: false,
      minLength: 4096,
      periodicFlush: 50,
      maxLength: 8 << 20,
    }),
  );
}
