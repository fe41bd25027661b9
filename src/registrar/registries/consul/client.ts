// Consul's HTTP API, found and secured by the variables that its own clients read.
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { text as readText } from 'node:stream/consumers';
import { createSecureContext } from 'node:tls';
import { InputError, messageOf } from '../../../base/errors.ts';
import { clip } from '../../../base/text.ts';
import { readSwitch } from '../../../pod/values.ts';

/** Consul answered, with an error. */
export class ConsulError extends Error {
  readonly status: number;
  readonly body: string;

  constructor(message: string, status: number, body: string) {
    super(message);
    this.status = status;
    this.body = body;
  }
}

/** Gives the parsed answer, or nothing for an empty one. */
export type Consul = (method: 'GET' | 'PUT', path: string, body?: unknown) => Promise<unknown>;

type Env = Readonly<Record<string, string | undefined>>;

const TIMEOUT_MS = 20_000;

function readNamedFile(env: Env, variable: string): string | undefined {
  const file = env[variable];
  try {
    return file ? readFileSync(file, 'utf8') : undefined;
  } catch (error) {
    throw new InputError(`cannot read the file that ${variable} names: ${messageOf(error)}`);
  }
}

/** As in Consul's clients the file wins. It is read for each call, so that a renewed token needs no restart. */
function readToken(env: Env): string {
  const token = readNamedFile(env, 'CONSUL_HTTP_TOKEN_FILE')?.trim() || env.CONSUL_HTTP_TOKEN?.trim() || '';
  if (!/^[!-~]*$/.test(token)) throw new InputError('the Consul token has a space or a character that is not ASCII');
  return token;
}

function readTls(env: Env): https.RequestOptions {
  const ca = readNamedFile(env, 'CONSUL_CACERT');
  const cert = readNamedFile(env, 'CONSUL_CLIENT_CERT');
  const key = readNamedFile(env, 'CONSUL_CLIENT_KEY');
  if (!cert !== !key) throw new InputError('set both CONSUL_CLIENT_CERT and CONSUL_CLIENT_KEY, or neither');
  return { ca, cert, key, servername: env.CONSUL_TLS_SERVER_NAME || undefined };
}

function readAddress(host: string, env: Env): URL {
  const [, scheme, fallback] = /^(?:(\w+):\/\/)?(.*)$/s.exec(env.CONSUL_HTTP_ADDR || '127.0.0.1:8500') ?? [];
  const ssl = env.CONSUL_HTTP_SSL || '0';
  const secure = /^[01tf]$/i.test(ssl) ? /[1t]/i.test(ssl) : readSwitch(ssl);
  if (secure === undefined) throw new InputError('CONSUL_HTTP_SSL must be true or false');
  const authority = (host || fallback || '').replace(/\/$/, '');
  const address = `${secure || scheme === 'https' ? 'https' : 'http'}://${authority}${/:\d+$/.test(authority) ? '' : ':8500'}`;
  if (!URL.canParse(address) || /[/@?#]/.test(authority)) {
    throw new InputError(`${host ? 'the URL' : 'CONSUL_HTTP_ADDR'} must give Consul's address as HOST:PORT`);
  }
  return new URL(address);
}

/** `host` is the URL's, and wins over CONSUL_HTTP_ADDR. Throws an InputError for a bad variable or file. */
export function consulClient(host: string, env: Env): (signal: AbortSignal) => Consul {
  const address = readAddress(host, env);
  readToken(env);
  const tls = address.protocol === 'https:' ? readTls(env) : {};
  try {
    createSecureContext(tls);
  } catch (error) {
    throw new InputError(`CONSUL_CLIENT_CERT and CONSUL_CLIENT_KEY are not a pair in PEM: ${messageOf(error)}`);
  }
  return (signal) => connect(address, env, signal);
}

function connect(address: URL, env: Env, signal: AbortSignal): Consul {
  const secure = address.protocol === 'https:';
  // Consul allows one address 200 connections, which a node's other pods may share.
  const agent = new (secure ? https : http).Agent({ keepAlive: true, maxSockets: 8 });
  signal.addEventListener('abort', () => agent.destroy());

  async function exchange(options: https.RequestOptions, body: string | undefined) {
    signal.throwIfAborted();
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      const request = (secure ? https : http).request(address, { ...options, agent, timeout: TIMEOUT_MS }, resolve);
      request.on('timeout', () => request.destroy(new Error(`no answer in ${TIMEOUT_MS / 1000} s`)));
      request.on('socket', () => signal.aborted && request.destroy());
      request.on('error', reject).end(body);
    });
    return { status: response.statusCode ?? 0, text: await readText(response) };
  }

  return async (method, path, body) => {
    const token = readToken(env);
    const options = { ...(secure && readTls(env)), method, path, headers: token ? { 'x-consul-token': token } : {} };
    const { status, text } = await exchange(options, JSON.stringify(body)).catch((error: unknown) => {
      // Trying each address of a name ends in an AggregateError, which has a code and no message.
      const cause = messageOf(error) || (error as NodeJS.ErrnoException).code;
      throw new Error(`cannot reach Consul at ${address.origin}: ${cause}`);
    });
    // A proxy's error page may repeat the request's headers.
    const answer = token && status !== 200 ? text.replaceAll(token, '[token]') : text;
    if (status !== 200) {
      const hint = status === 403 ? '; check the token in CONSUL_HTTP_TOKEN or CONSUL_HTTP_TOKEN_FILE' : '';
      throw new ConsulError(
        `Consul at ${address.origin} answered ${status}: ${clip(answer.trim(), 200)}${hint}`,
        status,
        answer,
      );
    }
    try {
      return answer === '' ? undefined : (JSON.parse(answer) as unknown);
    } catch {
      throw new Error(`${address.origin} did not answer in JSON; is that Consul's HTTP port?`);
    }
  };
}
