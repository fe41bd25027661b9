import { once } from 'node:events';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import tls from 'node:tls';
import { Registry } from 'prom-client';
import { onTestFinished } from 'vitest';
import { LIMITS } from '../../src/server/limits.ts';
import { createWebhook, ROUTES } from '../../src/server/webhook.ts';
import { recordReviews } from '../../src/telemetry/reviews.ts';
import { signedPair } from './authority.ts';
import { recordingLog } from './log.ts';
import { configOf } from './mutation.ts';

export const pair = await signedPair(['127.0.0.1']);

/** Calls a TLS port as the API server does: over kept-alive connections, with a timeout in the URL. */
export function clientOf(port, ca = pair.authority.cert) {
  const agent = new https.Agent({ ca, keepAlive: true });
  onTestFinished(() => agent.destroy());

  /** Starts a request and leaves its body to the caller. */
  function open(route, headers = {}) {
    const options = { method: 'POST', agent, headers: { 'content-type': 'application/json', ...headers } };
    const request = https.request(`https://127.0.0.1:${port}${route}?timeout=5s`, options);
    const answer = once(request, 'response').then(async ([response]) => ({
      status: response.statusCode,
      headers: response.headers,
      reused: request.reusedSocket,
      body: JSON.parse(await text(response)),
    }));
    // A request that the test leaves open is cut at its end.
    answer.catch(() => {});
    request.on('error', () => {});
    return { request, answer };
  }

  function post(route, body, headers = {}) {
    const { request, answer } = open(route, headers);
    request.end(typeof body === 'string' ? body : JSON.stringify(body));
    return answer;
  }

  /** A connection that says nothing. */
  async function idle() {
    const socket = tls.connect({ host: '127.0.0.1', port, ca }).on('error', () => {});
    onTestFinished(() => void socket.destroy());
    await once(socket.resume(), 'secureConnect');
    return socket;
  }
  return { open, post, idle };
}

/** The TLS port in this process, with a client for it. */
export async function webhook({ config = '', limits = {}, nodes = {}, ...options } = {}) {
  const { log, lines } = recordingLog();
  const metrics = new Registry();
  const parsed = typeof config === 'string' ? configOf(config) : config;
  const app = createWebhook({
    config: () => parsed,
    nodes: { get: () => undefined, isBindServed: () => undefined, ...nodes },
    recorder: recordReviews(log, metrics, ROUTES),
    isDraining: () => false,
    limits: { ...LIMITS, ...limits },
    ...options,
  });
  app.server.setSecureContext(pair);
  await app.listen({ host: '127.0.0.1', port: 0 });
  onTestFinished(() => app.server.close().closeAllConnections());
  return { ...clientOf(app.server.address().port), app, lines, metrics };
}
