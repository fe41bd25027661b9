import type { Log } from '../telemetry/log.ts';
import type { Pair } from './pair.ts';

/** Where the server's certificate comes from. */
export interface CertificateProvider {
  whyUnready(): string | undefined;
  stop(): void;
}

export interface CertificateListener {
  log: Log;
  /** Gets each pair to serve, already checked. */
  onPair: (pair: Pair) => void;
}
