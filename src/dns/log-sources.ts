// Where a query log comes from, and its bytes as lines.
import { createReadStream } from 'node:fs';
import { pipeline, type Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { constants, createGunzip } from 'node:zlib';
import { InputError, messageOf } from '../base/errors.ts';

export interface LogSource {
  /** What messages call it. */
  name: string;
  open: () => AsyncIterable<Buffer>;
}

/** `-` is standard input. */
export const fileSource = (path: string): LogSource =>
  path === '-'
    ? { name: 'standard input', open: () => process.stdin }
    : { name: path, open: () => createReadStream(path) };

const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);

async function unzipped(source: LogSource): Promise<AsyncIterable<Buffer>> {
  const rest = source.open()[Symbol.asyncIterator]();
  const first = await rest.next();
  async function* all(): AsyncGenerator<Buffer> {
    if (first.done) return;
    yield first.value;
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  if (first.done || !first.value.subarray(0, 2).equals(GZIP_MAGIC)) return all();
  // With this flush, an archive that was cut off gives what it holds. Other errors reach the reader of the stream.
  return pipeline(all(), createGunzip({ finishFlush: constants.Z_SYNC_FLUSH }), () => {}) as Readable;
}

/** Far more than a query takes. A file with no line breaks must not be gathered in memory. */
const MAX_LINE_LENGTH = 16_384;

/** Lines in batches, since a promise for each line would take longer than parsing it. Some are empty. */
export async function* readLines(source: LogSource): AsyncGenerator<string[]> {
  const decoder = new StringDecoder();
  let unfinished = '';
  try {
    for await (const chunk of await unzipped(source)) {
      const lines = (unfinished + decoder.write(chunk)).replaceAll('\r', '\n').split('\n');
      unfinished = (lines.pop() ?? '').slice(0, MAX_LINE_LENGTH);
      yield lines;
    }
  } catch (error) {
    throw new InputError(`cannot read ${source.name}: ${messageOf(error)}`);
  }
  yield [unfinished];
}
