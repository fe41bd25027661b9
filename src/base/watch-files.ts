// The kubelet updates a mounted Secret or ConfigMap by swapping a symlink, which a watch on the file misses.
// Reading a few small files twice a second misses nothing, on any file system.
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from './errors.ts';

export interface FileWatchOptions {
  /** Gets the files' contents, in the order of their paths. What it throws goes to `onError`. */
  onChange: (contents: Buffer[]) => void;
  /** Called once for each new error. */
  onError: (error: unknown) => void;
  /** What the caller has already read. Without it, the first reading counts as a change. */
  known?: Buffer[];
  intervalMs?: number | undefined;
}

/** Does not keep the process alive. */
export function watchFiles(paths: string[], options: FileWatchOptions): { stop(): void } {
  const { onChange, onError, intervalMs = 500 } = options;
  let stopped = false;

  /** The contents, or the message of the error. */
  const read = (): Promise<Buffer[] | string> => Promise.all(paths.map((path) => readFile(path))).catch(messageOf);

  async function poll(): Promise<void> {
    let reported: Buffer[] | string | undefined = options.known;
    let previous: Buffer[] | string | undefined = reported;
    while (!stopped) {
      await sleep(intervalMs, undefined, { ref: false });
      const current = await read();
      // A file that is being written in place is empty or cut short for a moment, so two readings must agree.
      const stable = isDeepStrictEqual(current, previous);
      previous = current;
      if (stopped || !stable || isDeepStrictEqual(current, reported)) continue;
      reported = current;
      try {
        if (typeof current === 'string') throw new Error(current);
        onChange(current);
      } catch (error) {
        onError(error);
      }
    }
  }

  void poll();
  return { stop: () => void (stopped = true) };
}
