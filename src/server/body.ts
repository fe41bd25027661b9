// Reads a JSON body within the limits. Fastify's own parser has no notion of bytes in flight, and refuses a pod that
// has a label named `__proto__`, which JSON.parse keeps as plain text.
import type { IncomingMessage } from 'node:http';
import { InputError } from '../base/errors.ts';
import { LimitError, type Limits } from './limits.ts';

type Done = (error: Error | null, body?: unknown) => void;

export function createBodyReader(limits: Limits): (request: IncomingMessage, done: Done) => void {
  // Counts the bytes received, not Content-Length, so a client cannot reserve memory by announcing a large body.
  let inFlight = 0;
  const tooLarge = (): Error => new LimitError(413, `the body is larger than ${limits.bodyBytes} bytes`);

  return (request, done) => {
    const contentLength = Number(request.headers['content-length']);
    if (contentLength > limits.bodyBytes) return done(tooLarge());

    const chunks: Buffer[] = [];
    let size = 0;
    let timer: NodeJS.Timeout | undefined;

    function onData(chunk: Buffer): void {
      chunks.push(chunk);
      size += chunk.length;
      inFlight += chunk.length;
      if (size === contentLength) return;
      timer ??= setTimeout(() => finish(new LimitError(408, 'the body came too slowly')), limits.bodyTimeoutMs);
      const allowed = size > limits.smallBodyBytes ? limits.largeBytesInFlight : limits.bytesInFlight;
      if (size > limits.bodyBytes) finish(tooLarge());
      else if (inFlight > allowed) finish(new LimitError(503, 'too many bytes are in flight'));
    }

    function finish(failure?: Error): void {
      clearTimeout(timer);
      request.off('data', onData).off('end', finish).off('error', onError);
      inFlight -= size;
      if (failure) return done(failure);
      let body: unknown;
      try {
        body = parse(chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks.splice(0), size), limits);
      } catch (error) {
        return done(error as Error);
      }
      done(null, body);
    }

    const onError = (): void => finish(new InputError('the connection closed before the end of the body'));
    request.on('data', onData).on('end', finish).on('error', onError);
  };
}

function parse(bytes: Buffer, limits: Limits): unknown {
  if (bytes.length > limits.smallBodyBytes) checkStructure(bytes, limits);
  try {
    return JSON.parse(bytes.toString());
  } catch (error) {
    // The parser's own message quotes the body, which may hold a secret.
    const where = / at position \d+/.exec(String(error))?.[0] ?? '';
    throw new InputError(`the body is not valid JSON${where}`);
  }
}

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

/** Refuses a body that would take far more memory than its size, before it is parsed. */
function checkStructure(bytes: Buffer, limits: Limits): void {
  let depth = 0;
  let values = 0;
  for (let index = 0; index < bytes.length; index++) {
    const byte = bytes[index];
    if (byte === QUOTE) index = endOfString(bytes, index);
    else if (byte === COMMA) values++;
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
    else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      values++;
      if (++depth > limits.depth) throw new LimitError(413, `the body is nested deeper than ${limits.depth} levels`);
    }
  }
  if (values > limits.values) throw new LimitError(413, `the body holds more than ${limits.values} values`);
}

function endOfString(bytes: Buffer, start: number): number {
  let index = start + 1;
  while (index < bytes.length && bytes[index] !== QUOTE) index += bytes[index] === BACKSLASH ? 2 : 1;
  return index;
}
