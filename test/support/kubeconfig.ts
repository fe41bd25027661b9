import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { signedPair } from './authority.ts';
import { fakeApi } from './fake-api.ts';
import { folderWith } from './program.ts';

/** A fake API server with TLS, which a client needs before it sends credentials. */
export async function secureApi(user = {}, more = {}) {
  const { authority, cert, key } = await signedPair(['127.0.0.1']);
  return fakeApi({ tls: { cert, key, ca: authority.cert, ...more }, user });
}

/** The path of a copy of the fake's kubeconfig, after `change`, in a folder with these files. */
export function changedKubeconfig(api, change, files = {}) {
  const config = JSON.parse(readFileSync(api.kubeconfig, 'utf8'));
  const folder = folderWith(files);
  change({ cluster: config.clusters[0].cluster, user: config.users[0].user, folder });
  writeFileSync(join(folder, 'config'), JSON.stringify(config));
  return join(folder, 'config');
}
