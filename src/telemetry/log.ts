import { destination, type Logger, pino } from 'pino';

export type Log = Logger;

/** `Buffer.from` gives a slice of a shared 8 KiB block, and a line that waits in the backlog would keep all of it. */
export const toBytes = (line: string): Buffer => Buffer.alloc(Buffer.byteLength(line), line);

/**
 * One JSON object a line, on standard output unless a command's results go there. Lines are written in the
 * background, so that a stuck log collector cannot stop a review; past 8 MiB of backlog they are dropped.
 */
export function createLog(level: string, stream: 'stdout' | 'stderr' = 'stdout'): Log {
  // Each write costs a trip to another thread, so batches are large. As text, a batch is measured anew at every line.
  const output: { write(chunk: string | Buffer): unknown } = destination({
    fd: stream === 'stdout' ? 1 : 2,
    sync: false,
    contentMode: 'buffer',
    minLength: 60 << 10,
    maxWrite: 64 << 10,
    periodicFlush: 50,
    maxLength: 8 << 20,
  });
  return pino(
    { level, base: null, formatters: { level: (label) => ({ level: label }) } },
    { write: (line) => output.write(toBytes(line)) },
  );
}
