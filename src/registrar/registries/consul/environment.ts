// The variables that Consul's own clients read. Each function throws an InputError for a bad one.
import { readFileSync } from 'node:fs';
import type https from 'node:https';
import { InputError, messageOf } from '../../../base/errors.ts';
import { quote } from '../../../base/text.ts';
import { readSwitch } from '../../../pod/values.ts';

export type Env = Readonly<Record<string, string | undefined>>;

/** Where Consul Enterprise keeps the entries, as the fields of a service or check. */
export interface Tenancy {
  Namespace?: string | undefined;
  Partition?: string | undefined;
}

function readNamedFile(env: Env, variable: string): string | undefined {
  const file = env[variable];
  try {
    return file ? readFileSync(file, 'utf8') : undefined;
  } catch (error) {
    throw new InputError(`cannot read the file that ${variable} names: ${messageOf(error)}`);
  }
}

/** As in Consul's clients the file wins. It is read for each call, so that a renewed token needs no restart. */
export function readToken(env: Env): string {
  const token = readNamedFile(env, 'CONSUL_HTTP_TOKEN_FILE')?.trim() || env.CONSUL_HTTP_TOKEN?.trim() || '';
  if (!/^[!-~]*$/.test(token)) throw new InputError('the Consul token has a space or a character that is not ASCII');
  return token;
}

export function readTls(env: Env): https.RequestOptions {
  const ca = readNamedFile(env, 'CONSUL_CACERT');
  const cert = readNamedFile(env, 'CONSUL_CLIENT_CERT');
  const key = readNamedFile(env, 'CONSUL_CLIENT_KEY');
  if (!cert !== !key) throw new InputError('set both CONSUL_CLIENT_CERT and CONSUL_CLIENT_KEY, or neither');
  return { ca, cert, key, servername: env.CONSUL_TLS_SERVER_NAME || undefined };
}

export function readAddress(host: string, env: Env): URL {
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

export function readTenancy(env: Env): Tenancy {
  const read = (variable: string): string | undefined => {
    const name = env[variable] || undefined;
    // That also rules out the wildcard, which can be read but not written to.
    if (name === undefined || /^[a-z0-9][\w-]{0,63}$/i.test(name)) return name;
    throw new InputError(`${variable}: ${quote(name)} is not a name of up to 64 letters, digits, _ and -`);
  };
  return { Namespace: read('CONSUL_NAMESPACE'), Partition: read('CONSUL_PARTITION') };
}

/** `CONSUL_HTTP_AUTH` is `user` or `user:password`. */
export function readBasicAuth(env: Env): { encoded: string; password: string } | undefined {
  if (!env.CONSUL_HTTP_AUTH) return undefined;
  const [user, ...rest] = env.CONSUL_HTTP_AUTH.split(':');
  const password = rest.join(':');
  return { encoded: Buffer.from(`${user}:${password}`).toString('base64'), password };
}
