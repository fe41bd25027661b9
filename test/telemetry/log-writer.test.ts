import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { droppedLines, LogWriter } from '../../src/telemetry/log-writer.ts';
import { namedPipe, open, READ, WRITE } from '../support/pipes.ts';
import { folderWith } from '../support/program.ts';

beforeEach(() => droppedLines.reset());
const dropped = async () => (await droppedLines.get()).values[0].value;
const flushed = (writer) => new Promise((resolve) => writer.flush(resolve));

/** A function that gives all that has come through a non-blocking pipe so far. */
function collect(fd) {
  let text = '';
  return () => {
    const buffer = Buffer.alloc(1 << 20);
    try {
      text += buffer.toString('utf8', 0, readSync(fd, buffer));
    } catch (error) {
      if (error.code !== 'EAGAIN') throw error;
    }
    return text;
  };
}

test('lines are written whole and in order, with no flush', async () => {
  const file = join(folderWith(), 'log');
  const writer = new LogWriter(open(file, 'w'));
  for (const line of ['é€𝄞\n', 'b\n']) writer.write(line);
  await expect.poll(() => readFileSync(file, 'utf8')).toBe('é€𝄞\nb\n');
});

test('the last lines are written at exit', async () => {
  const file = join(folderWith(), 'log');
  const writer = new LogWriter(open(file, 'w'));
  writer.write('last\n');
  writer.flushAtExit();
  expect(readFileSync(file, 'utf8')).toBe('last\n');
  await flushed(writer);
});

test('a full pipe holds lines back up to the limit, and the rest are counted', async () => {
  const pipe = namedPipe();
  const read = collect(open(pipe, READ));
  const writer = new LogWriter(open(pipe, WRITE), 200_000);
  const lines = Array.from({ length: 250 }, (_, index) => `${String(index).padEnd(999)}\n`);
  for (const line of lines) writer.write(line);
  await expect.poll(read).toBe(lines.slice(0, 200).join(''));
  expect(await dropped()).toBe(50);
});

test('lines that fail are counted, and the log goes on with a new line when it can', async () => {
  const pipe = namedPipe();
  const reader = openSync(pipe, READ);
  const writer = new LogWriter(open(pipe, WRITE));
  writer.write(`${'x'.repeat(4 << 20)}\n`);
  writer.write('lost\n');
  await expect.poll(collect(reader)).toContain('x');
  closeSync(reader);
  await flushed(writer);
  expect(await dropped()).toBe(2);

  const read = collect(open(pipe, READ));
  writer.write('next\n');
  await expect.poll(read).toMatch(/^x*\nnext\n$/);
});
