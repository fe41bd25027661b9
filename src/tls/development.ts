import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkPair, isSignedBy, validityOf } from './pair.ts';

export interface DevelopmentFiles {
  certFile: string;
  keyFile: string;
  caFile: string;
}

const DAY = 86_400_000;

/** Makes a certificate for localhost in `folder`, unless a valid one is there. */
export async function developmentPair(folder: string): Promise<DevelopmentFiles> {
  const files = { certFile: join(folder, 'tls.crt'), keyFile: join(folder, 'tls.key'), caFile: join(folder, 'ca.crt') };
  if (isUsable(files)) return files;

  const { issueAuthority, issueServer } = await import('./issue.ts');
  const validity = { from: Date.now() - DAY, to: Date.now() + 90 * DAY };
  // The authority's key is never written, so trusting ca.crt trusts this one certificate.
  const authority = await issueAuthority(validity);
  const server = await issueServer(authority, ['localhost', '127.0.0.1', '::1'], validity);
  mkdirSync(folder, { recursive: true });
  // A mode is set only on a new file.
  rmSync(files.keyFile, { force: true });
  writeFileSync(files.keyFile, server.key, { mode: 0o600 });
  writeFileSync(files.certFile, server.cert);
  writeFileSync(files.caFile, authority.cert);
  return files;
}

function isUsable({ certFile, keyFile, caFile }: DevelopmentFiles): boolean {
  try {
    const cert = readFileSync(certFile, 'utf8');
    checkPair({ cert, key: readFileSync(keyFile, 'utf8') });
    return isSignedBy(cert, readFileSync(caFile, 'utf8')) && validityOf(cert).to > Date.now() + DAY;
  } catch {
    return false;
  }
}
