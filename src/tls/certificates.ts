import type { ClusterFlags } from '../kube/client.ts';
import { InputError } from '../pod/input-error.ts';
import { serveFiles } from './files.ts';
import type { CertificateListener, CertificateSource } from './source.ts';

export interface CertificateFlags extends ClusterFlags {
  tlsCert?: string | undefined;
  tlsKey?: string | undefined;
}

/**
 * Files give their first pair before this resolves. A Secret gives it later, once the API server has answered, so the
 * server must be able to listen without one.
 */
export async function startCertificates(
  flags: CertificateFlags,
  listener: CertificateListener,
): Promise<CertificateSource> {
  const { tlsCert, tlsKey } = flags;
  if (!tlsCert || !tlsKey) throw new InputError('give both --tls-cert and --tls-key');
  return serveFiles(tlsCert, tlsKey, listener);
}
