import { renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { watchFiles } from '../../src/base/watch-files.ts';
import { folderWith } from '../support/program.ts';

function watching(paths, known) {
  const seen = [];
  const watch = watchFiles(paths, {
    known: known?.map((text) => Buffer.from(text)),
    intervalMs: 5,
    onChange(contents) {
      if (String(contents) === 'bad') throw new Error('refused');
      seen.push(contents.map(String));
    },
    onError: (error) => seen.push(error.message),
  });
  onTestFinished(() => watch.stop());
  return seen;
}

test("files are followed through the kubelet's symlink swaps", async () => {
  const folder = folderWith({ '1/a': 'a1', '1/b': 'b1', '2/a': 'a2', '2/b': 'b2', '3/a': 'a3', '3/b': 'b2' });
  const at = (name) => join(folder, name);
  symlinkSync('1', at('..data'));
  for (const name of ['a', 'b']) symlinkSync(`..data/${name}`, at(name));
  const seen = watching([at('a'), at('b')], ['a1', 'b1']);
  for (const version of [2, 3]) {
    symlinkSync(String(version), at('..data_tmp'));
    renameSync(at('..data_tmp'), at('..data'));
    rmSync(at(String(version - 1)), { recursive: true });
    await expect.poll(() => seen).toHaveLength(version - 1);
  }
  expect(seen).toEqual([
    ['a2', 'b2'],
    ['a3', 'b2'],
  ]);
});

test('a missing file and a refused one are each reported once, and the watch goes on', async () => {
  const file = join(folderWith({ a: 'first' }), 'a');
  const seen = watching([file]);
  const changes = [() => rmSync(file), () => writeFileSync(file, 'bad'), () => writeFileSync(file, 'good'), () => {}];
  for (const [index, change] of changes.entries()) {
    await expect.poll(() => seen).toHaveLength(index + 1);
    change();
  }
  expect(seen).toEqual([['first'], expect.stringContaining('ENOENT'), 'refused', ['good']]);
});
