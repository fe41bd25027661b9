import { setTimeout as sleep } from 'node:timers/promises';
import { exitAfterFlush, type Log } from '../telemetry/log.ts';

export interface ShutdownOptions {
  /** How long endpoints and kube-proxy may take to stop sending calls to this replica. */
  delayMs: number;
  /** Turns the replica unready. It goes on answering. */
  drain: () => void;
  close: () => Promise<unknown>;
  log: Log;
}

/** How long reviews in flight may take. A client that never finishes must not delay the exit. */
const CLOSE_MS = 3000;

/** SIGTERM drains first. Ctrl-C, or a second signal, does not wait. */
export function shutDownOnSignals({ delayMs, drain, close, log }: ShutdownOptions): void {
  let stopping = false;
  async function stop(signal: NodeJS.Signals): Promise<void> {
    const wait = signal === 'SIGTERM' && !stopping ? delayMs : 0;
    stopping = true;
    log.info({ signal, delaySeconds: wait / 1000 }, 'stopping');
    drain();
    await sleep(wait);
    await Promise.race([close(), sleep(CLOSE_MS)]);
    await exitAfterFlush(log, 0);
  }
  for (const signal of ['SIGTERM', 'SIGINT'] as const) process.on(signal, () => void stop(signal));
}
