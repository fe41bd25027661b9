import { InputError } from '../base/errors.ts';
import { quote } from '../base/text.ts';
import { type ClusterFlags, connect } from '../kube/client.ts';
import { serveFiles } from './files.ts';
import { ManagedCertificates } from './managed.ts';
import type { CertificateListener, CertificateProvider } from './provider.ts';

export interface CertificateFlags extends ClusterFlags {
  tlsCert?: string | undefined;
  tlsKey?: string | undefined;
  tlsSecret?: string | undefined;
  webhookConfiguration?: string | undefined;
}

/**
 * With files, `onPair` is called before this resolves. With a Secret it is called once the API server has answered, so
 * the server must be able to listen without a certificate.
 */
export async function startCertificates(
  flags: CertificateFlags,
  listener: CertificateListener,
): Promise<CertificateProvider> {
  const { tlsCert, tlsKey, tlsSecret, webhookConfiguration = 'podwire' } = flags;
  if (tlsCert && tlsKey && !tlsSecret) return serveFiles(tlsCert, tlsKey, listener);
  if (tlsCert || tlsKey || !tlsSecret) {
    throw new InputError('give either both --tls-cert and --tls-key, or --tls-secret to have podwire make its own');
  }
  const secret = objectName('--tls-secret', tlsSecret);
  const configuration = objectName('--webhook-configuration', webhookConfiguration);
  return new ManagedCertificates({
    ...listener,
    client: await connect(flags),
    secret,
    webhookConfiguration: configuration,
  });
}

function objectName(flag: string, name: string): string {
  if (/^[a-z\d]([a-z\d.-]{0,251}[a-z\d])?$/.test(name)) return name;
  throw new InputError(`${flag}: ${quote(name)} is not an object's name; use lower-case letters, digits, - and .`);
}
