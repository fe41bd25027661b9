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

export function serveFiles(
  certFile: string,
  keyFile: string,
  { log, onPair }: CertificateListener,
): CertificateProvider {
  let known: Buffer[];
  let serving: Pair;
  try {
    known = [readFileSync(certFile), readFileSync(keyFile)];
    serving = readPair(known);
  } catch (error) {
    throw new InputError(`cannot use --tls-cert ${certFile} with --tls-key ${keyFile}: ${messageOf(error)}`);
  }
  onPair(serving);
  const reason = invalidReason(serving);
  if (reason) log.warn({ file: certFile, error: reason }, 'not ready until the certificate is valid');

  /** A good pair whose time has not come, as when the issuer's clock is ahead. */
  let early: NodeJS.Timeout | undefined;

  function offer(pair: Pair): void {
    const fault = invalidReason(pair);
    if (fault && !invalidReason(serving)) {
      const wait = validityOf(pair.cert).from - Date.now();
      if (wait < -1000) throw new Error(fault);
      log.warn({ file: certFile, error: fault }, 'the last certificate stays in use until the new one is valid');
      early = setTimeout(() => attempt(pair), Math.min(wait + 1, 3_600_000)).unref();
      return;
    }
    onPair(pair);
    serving = pair;
    log.info({ file: certFile, expires: new Date(validityOf(pair.cert).to) }, 'serving a new certificate');
  }

  const onError = (error: unknown): void =>
    log.error({ file: certFile, error: messageOf(error) }, 'cannot use the new certificate; the last good one stays');

  function attempt(pair: Pair): void {
    try {
      offer(pair);
    } catch (error) {
      onError(error);
    }
  }

  const watch = watchFiles([certFile, keyFile], {
    known,
    onError,
    onChange(contents) {
      clearTimeout(early);
      offer(readPair(contents));
    },
  });
  return {
    whyUnready: () => invalidReason(serving),
    stop() {
      clearTimeout(early);
      watch.stop();
    },
  };
}
