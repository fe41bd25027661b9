// Requests to the API server, with the kubeconfig's credentials.
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import type { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import manifest from '../../package.json' with { type: 'json' };
import { messageOf } from '../base/errors.ts';

export interface Call {
  method: string;
  /** With its query. */
  path: string;
  headers: Record<string, string>;
  body?: string | undefined;
  /** Ends the call at any stage, also while its answer is read. */
  signal: AbortSignal;
}

export type Transport = (call: Call) => Promise<IncomingMessage>;

/** `reload` gives a KubeConfig with no cached credentials. */
export function createTransport(first: KubeConfig, reload: () => KubeConfig): Transport {
  let config = first;
  const server = first.getCurrentCluster()?.server ?? '';
  const protocol = server.startsWith('https:') ? https : http;
  // The library's agent keeps no connection open, and holds on to the first client certificate that it was given.
  const direct = new protocol.Agent({ keepAlive: true, maxFreeSockets: 4, timeout: 60_000 });

  async function send({ method, path, headers, body, signal }: Call): Promise<IncomingMessage> {
    const options = await untilAborted(credentials(config), signal);
    return new Promise((resolve, reject) => {
      const request = protocol.request(server + path, {
        ...options,
        agent: config.getCurrentCluster()?.proxyUrl ? options.agent : direct,
        method,
        headers: { ...options.headers, ...headers, 'user-agent': `podwire/${manifest.version}` },
        signal,
      });
      request.on('response', resolve).on('error', (error: NodeJS.ErrnoException) => {
        const stale = request.reusedSocket && error.code === 'ECONNRESET';
        reject(stale ? new StaleConnection(error.message) : error);
      });
      // A request that still waits for a proxy's tunnel has no socket, and reports no abort.
      signal.addEventListener('abort', () => reject(signal.reason), { once: true });
      request.end(body);
    });
  }

  async function sendOnLiveConnection(call: Call): Promise<IncomingMessage> {
    try {
      return await send(call);
    } catch (error) {
      if (error instanceof StaleConnection && call.method === 'GET') return sendOnLiveConnection(call);
      throw error;
    }
  }

  return async (call) => {
    const response = await sendOnLiveConnection(call);
    if (response.statusCode !== 401) return response;
    // A token can be replaced or revoked before its cached copy expires.
    const fresh = reload();
    // After `kubectl config use-context` the file holds another cluster's credentials.
    if (fresh.currentContext !== first.currentContext || fresh.getCurrentCluster()?.server !== server) return response;
    response.resume();
    config = fresh;
    return sendOnLiveConnection(call);
  };
}

/** A kept connection that the other side had closed. */
class StaleConnection extends Error {}

type Credentials = Omit<https.RequestOptions, 'headers'> & { headers: Record<string, string> };

async function credentials(config: KubeConfig): Promise<Credentials> {
  const options: Credentials = { headers: {} };
  try {
    await config.applyToHTTPSOptions(options);
  } catch (error) {
    throw new Error(`the kubeconfig's credentials failed: ${messageOf(error).trim()}`);
  }
  // A token file often ends in a line break, which no header may hold.
  if (options.headers.Authorization) options.headers.Authorization = options.headers.Authorization.trim();
  return options;
}

function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    if (signal.aborted) reject(signal.reason);
    signal.addEventListener('abort', () => reject(signal.reason), { once: true });
    work.then(resolve, reject);
  });
}
