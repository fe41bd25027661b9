// The operator's own certificate, or cert-manager's.
import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import { InputError, messageOf } from '../base/errors.ts';
import { watchFiles } from '../base/watch-files.ts';
import { checkPair, invalidReason, type Pair, validityOf } from './pair.ts';
import type { CertificateListener, CertificateProvider } from './provider.ts';

function readPair([cert, key]: Buffer[]): Pair {
  const pair = { cert: String(cert), key: String(key) };
  checkPair(pair);
  // This also refuses a broken chain, and a key too weak to serve.
  createSecureContext(pair);
  return pair;
}

export interface FileOptions extends CertificateListener {
  intervalMs?: number;
  now?: () => number;
}

/** Goes by the local clock, since in this mode podwire may have no access to the API server. */
export function serveFiles(certFile: string, keyFile: string, options: FileOptions): CertificateProvider {
  const { log, onPair, intervalMs = 500, now = Date.now } = options;
  let known: Buffer[];
  let serving: Pair;
  try {
    known = [readFileSync(certFile), readFileSync(keyFile)];
    serving = readPair(known);
  } catch (error) {
    throw new InputError(`cannot use --tls-cert ${certFile} with --tls-key ${keyFile}: ${messageOf(error)}`);
  }
  onPair(serving);
  const reason = invalidReason(serving, now());
  if (reason) log.warn({ file: certFile, error: reason }, 'not ready until the certificate is valid');

  /** A pair that is not valid now, as when the issuer's clock is ahead. */
  let pending: Pair | undefined;

  function serve(pair: Pair): void {
    onPair(pair);
    serving = pair;
    pending = undefined;
    log.info({ file: certFile, expires: new Date(validityOf(pair.cert).to) }, 'serving a new certificate');
  }

  // One long timer would miss a jump of the clock.
  const timer = setInterval(() => pending && !invalidReason(pending, now()) && serve(pending), intervalMs).unref();

  const watch = watchFiles([certFile, keyFile], {
    known,
    intervalMs,
    onChange(contents) {
      pending = undefined;
      const pair = readPair(contents);
      const error = invalidReason(pair, now());
      if (!error || invalidReason(serving, now())) return serve(pair);
      // Even an expired one is kept, since it is the clock that may be wrong.
      pending = pair;
      log.warn({ file: certFile, error }, 'the new certificate is not valid now; the last good one stays in use');
    },
    onError(error) {
      log.error({ file: certFile, error: messageOf(error) }, 'cannot use the new certificate; the last good one stays');
    },
  });
  return {
    whyUnready: () => invalidReason(serving, now()),
    stop() {
      clearInterval(timer);
      watch.stop();
    },
  };
}
