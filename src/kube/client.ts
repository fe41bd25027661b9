// Plain JSON calls to the API server. The library's typed models drop fields that they do not know, and cost more to
// load than the rest of podwire, so only its KubeConfig is used.
import type { IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../base/errors.ts';
import { isRecord } from '../base/shape.ts';
import { clip } from '../base/text.ts';
import type { ClusterFlags } from './kubeconfig.ts';
import { type Call, createTransport, type Transport } from './transport.ts';

export type { ClusterFlags };
export type Query = Record<string, string | number | boolean | undefined>;

export interface CallOptions {
  query?: Query | undefined;
  accept?: string | undefined;
  signal?: AbortSignal | undefined;
  /** For the whole call, or for each page of a list. 30 s unless given. */
  timeoutMs?: number | undefined;
  /** Gets each `Warning` of the answer. */
  onWarning?: (text: string) => void;
}

export interface Page<T> {
  items: T[];
  metadata: { resourceVersion?: string; continue?: string; remainingItemCount?: number };
}

const PATCH_TYPES = {
  merge: 'application/merge-patch+json',
  json: 'application/json-patch+json',
  strategic: 'application/strategic-merge-patch+json',
};

/** Every call fails with a KubeError. `T` is what the caller knows the API to return; it is not checked. */
export interface KubeClient {
  readonly server: string;
  /** The context's, or the pod's own. */
  readonly namespace: string;
  get<T>(path: string, options?: CallOptions): Promise<T>;
  text(path: string, options?: CallOptions): Promise<string>;
  create<T>(path: string, object: unknown, options?: CallOptions): Promise<T>;
  /** A merge patch unless `type` says otherwise. With `metadata.resourceVersion` in it, a stale one gets 409. */
  patch<T>(path: string, patch: unknown, options?: CallOptions & { type?: keyof typeof PATCH_TYPES }): Promise<T>;
  /** Server-side apply, as the field manager `podwire` unless the query names another. */
  apply<T>(path: string, object: unknown, options?: CallOptions): Promise<T>;
  delete(path: string, options?: CallOptions): Promise<void>;
  /** One consistent list, in pages of `query.limit` (500). */
  pages<T>(path: string, options?: CallOptions): AsyncIterable<Page<T>>;
  /** The JSON lines of a long answer. `onOpen` is called once the server has accepted the request. */
  stream<T>(path: string, options?: CallOptions & { onOpen?: () => void }): AsyncIterable<T>;
}

export class KubeError extends Error {
  /** The HTTP status, or 0 when no whole answer came. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const hasStatus = (error: unknown, ...statuses: number[]): boolean =>
  error instanceof KubeError && statuses.includes(error.status);

/** A template tag that keeps each name one segment: path`/api/v1/namespaces/${namespace}/pods`. */
export function path(parts: TemplateStringsArray, ...names: string[]): string {
  const bad = names.find((name) => /^\.{0,2}$/.test(name));
  if (bad !== undefined) throw new KubeError(400, `"${bad}" is not the name of an object`);
  return String.raw({ raw: parts }, ...names.map((name) => encodeURIComponent(name).replaceAll('%3A', ':')));
}

/** Finds the cluster as kubectl does, and makes no call yet. Throws an InputError when there is none. */
export async function connect(flags: ClusterFlags = {}, env = process.env): Promise<KubeClient> {
  const { loadKubeconfig } = await import('./kubeconfig.ts');
  const config = loadKubeconfig(flags, env);
  const server = config.getCurrentCluster()?.server ?? '';
  const namespace = config.contexts[0]?.namespace?.trim() || 'default';
  const transport = createTransport(config, () => loadKubeconfig(flags, env));
  return { server, namespace, ...createCalls(server, transport) };
}

type Request = CallOptions & { method?: string; body?: unknown; contentType?: string; onOpen?: () => void };

function createCalls(server: string, transport: Transport): Omit<KubeClient, 'server' | 'namespace'> {
  async function* chunks(path: string, request: Request): AsyncGenerator<Buffer> {
    const { timeoutMs = 30_000, signal } = request;
    const limit = new AbortController();
    const cancel = (): void => limit.abort(new Error('the call was cancelled'));
    const timer = setTimeout(() => limit.abort(new Error(`timed out after ${timeoutMs / 1000} s`)), timeoutMs);
    if (signal?.aborted) cancel();
    signal?.addEventListener('abort', cancel);
    try {
      const response = await accepted(transport, path, request, limit.signal);
      request.onOpen?.();
      yield* response as AsyncIterable<Buffer>;
    } catch (error) {
      if (error instanceof KubeError) throw error;
      throw new KubeError(0, `no answer from ${server}: ${causeOf(limit.signal.reason ?? error)}`);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
    }
  }

  function parse<T>(text: string): T {
    try {
      return JSON.parse(text) as T;
    } catch {
      throw new KubeError(0, `${server} did not answer in JSON; is it a Kubernetes API server?`);
    }
  }

  const text = (path: string, request: Request = {}): Promise<string> => readText(chunks(path, request));
  const json = async <T>(path: string, request?: Request): Promise<T> => parse<T>(await text(path, request));

  return {
    text: (path, options) => text(path, { accept: '*/*', ...options }),
    get: json,
    create: (path, body, options) => json(path, { ...options, method: 'POST', body }),
    patch: (path, body, options) =>
      json(path, { ...options, method: 'PATCH', body, contentType: PATCH_TYPES[options?.type ?? 'merge'] }),
    apply(path, body, options) {
      const query = { fieldManager: 'podwire', ...options?.query };
      return json(path, { ...options, query, method: 'PATCH', body, contentType: 'application/apply-patch+yaml' });
    },
    async delete(path, options) {
      await text(path, { ...options, method: 'DELETE' });
    },
    async *pages<T>(path: string, options?: CallOptions) {
      let next: string | undefined;
      do {
        const query = { limit: 500, ...options?.query, continue: next };
        const page = await json<Partial<Page<T>> | null>(path, { ...options, query });
        // Taking any other answer for an empty list would tell the caller that everything is gone.
        if (!page?.metadata || page.items === undefined) throw new KubeError(0, `${server}${path} is not a list`);
        next = page.metadata.continue;
        yield { items: page.items ?? [], metadata: page.metadata };
      } while (next);
    },
    async *stream<T>(path: string, options: Request = {}) {
      for await (const line of lines(chunks(path, options))) yield parse<T>(line);
    },
  };
}

/** A 2xx answer. An API server that sheds load says when to come back, and has not acted on the request. */
async function accepted(
  send: Transport,
  path: string,
  request: Request,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  for (let attempt = 1; ; attempt++) {
    const response = await send({ ...encode(path, request), signal });
    const status = response.statusCode ?? 0;
    for (const warning of response.headersDistinct.warning ?? []) request.onWarning?.(warningText(warning));
    if (status >= 200 && status < 300) return response;
    const message = statusMessage(await readText(response)) || `HTTP ${status}`;
    const seconds = Number(response.headers['retry-after']);
    if (status !== 429 || attempt === 4 || !(seconds <= 10)) throw new KubeError(status, message);
    await sleep(seconds * 1000, undefined, { signal });
  }
}

function encode(path: string, request: Request): Omit<Call, 'signal'> {
  const { method = 'GET', accept = 'application/json', contentType = 'application/json' } = request;
  const body = request.body === undefined ? undefined : JSON.stringify(request.body);
  const headers = { accept, ...(body && { 'content-type': contentType }) };
  return { method, path: path + queryString(request.query), headers, body };
}

function queryString(query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return given.length ? `?${given.map(([key, value]) => `${key}=${encodeURIComponent(String(value))}`).join('&')}` : '';
}

/** `299 - "text"`, whose UTF-8 Node.js has read as Latin-1. */
const warningText = (header: string): string =>
  Buffer.from(header.replace(/^\d+ \S+ "(.*)"$/, '$1').replace(/\\(.)/g, '$1'), 'latin1').toString();

function statusMessage(body: string): string {
  try {
    const status: unknown = JSON.parse(body);
    if (isRecord(status) && typeof status.message === 'string') return clip(status.message, 2000);
  } catch {
    // A proxy in between may answer in plain text.
  }
  return clip(body.trim(), 200);
}

/** A name with several addresses fails with an AggregateError, whose own message is empty. */
const causeOf = (error: unknown): string => messageOf(error instanceof AggregateError ? error.errors[0] : error);

async function readText(chunks: AsyncIterable<Buffer>): Promise<string> {
  const parts: Buffer[] = [];
  for await (const chunk of chunks) parts.push(chunk);
  return Buffer.concat(parts).toString();
}

async function* lines(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let parts: Buffer[] = [];
  for await (let chunk of chunks) {
    for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n')) {
      const line = Buffer.concat([...parts, chunk.subarray(0, end)]).toString();
      parts = [];
      chunk = chunk.subarray(end + 1);
      if (line.trim()) yield line;
    }
    parts.push(chunk);
  }
}
