import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { readLines } from '../../src/dns/log-sources.ts';
import { sourceOf } from '../support/resolvers.ts';

async function linesOf(...chunks) {
  const all = [];
  for await (const lines of readLines(sourceOf(...chunks))) all.push(...lines.filter(Boolean));
  return all;
}

test('joins a line and a character that span chunks, whatever ends a line', async () => {
  const bytes = Buffer.from('one\r\ntwö\rthree\nfour');
  expect(await linesOf(bytes.subarray(0, 4), bytes.subarray(4, 8), bytes.subarray(8))).toEqual([
    'one',
    'twö',
    'three',
    'four',
  ]);
});

test('reads gzip, also in several members or cut off', async () => {
  expect(await linesOf(Buffer.concat([gzipSync('one\n'), gzipSync('two\n')]))).toEqual(['one', 'two']);
  expect(await linesOf(gzipSync('one\ntwo\n').subarray(0, -8))).toEqual(['one', 'two']);
});

test('a damaged archive is an error that names it', async () => {
  await expect(linesOf(gzipSync('one\n').fill(0xff, 10))).rejects.toThrow(/^cannot read the log: /);
});

test('does not gather a line that never ends', async () => {
  const lines = await linesOf(...Array(50).fill('x'.repeat(10_000)), '\nnext');
  expect(lines.map(({ length }) => length)).toEqual([16_384, 4]);
});
