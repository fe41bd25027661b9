import { destination, type Logger, pino, stdTimeFunctions } from 'pino';

export type Log = Logger;

/** One JSON object a line, on standard output unless a command's results go there. */
export function createLog(level: string, stream: 'stdout' | 'stderr' = 'stdout'): Log {
  return pino(
    { level, base: null, timestamp: stdTimeFunctions.isoTime, formatters: { level: (label) => ({ level: label }) } },
    destination({ fd: stream === 'stdout' ? 1 : 2 }),
  );
}
