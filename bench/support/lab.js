// The lab's API server, as its administrator. No other cluster is accepted.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { parse } from 'yaml';

const kubeconfig = process.env.KUBECONFIG && parse(readFileSync(process.env.KUBECONFIG, 'utf8'));
if (kubeconfig?.['current-context'] !== 'lab') throw new Error('run this with test/lab/cluster run');
const [[{ cluster }], [{ user }]] = [kubeconfig.clusters, kubeconfig.users];
const [ca, cert, key] = [cluster['certificate-authority'], user['client-certificate'], user['client-key']].map((file) =>
  readFileSync(file),
);
const agent = new https.Agent({ keepAlive: true, maxSockets: 8 });

/** Sends JSON text, and gives the answer's status and text. */
export async function send(method, url, body, options) {
  const headers = { 'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json' };
  const [response] = await once(https.request(url, { method, headers, agent, ...options }).end(body), 'response');
  return { status: response.statusCode, answer: await text(response) };
}

export const sendToCluster = (method, path, body) => send(method, cluster.server + path, body, { ca, cert, key });
