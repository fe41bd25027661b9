import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Registry } from 'prom-client';
import { expect, onTestFinished, test } from 'vitest';
import { watchConfig } from '../../src/commands/configuration.ts';
import { recordingLog } from '../support/log.ts';
import { folderWith } from '../support/program.ts';

function watching(text) {
  const file = join(folderWith({ config: text }), 'config');
  const { log, lines } = recordingLog();
  const config = watchConfig(file, { log, metrics: new Registry(), intervalMs: 2 });
  onTestFinished(config.stop);
  return {
    lines,
    mode: () => config.current().profile.mode,
    /** Gives the reason if the change is refused. */
    change: async (changed) => {
      const count = lines.length;
      writeFileSync(file, changed);
      await expect.poll(() => lines).toHaveLength(count + 1);
      return lines.at(-1).error;
    },
  };
}

test.for([
  ['', 'it is empty; for the defaults, write {}'],
  ['mode:', 'its last key has no value'],
  ['mode: obs', 'must be apply or observe'],
  ['\0\0\0\0', 'config'],
])('a file that is cut to %j leaves observe in force, until a good one comes', async ([cut, reason]) => {
  const { mode, change } = watching('mode: observe\n');
  expect([await change(cut), mode()]).toEqual([expect.stringContaining(reason), 'observe']);
  expect([await change('{}'), mode()]).toEqual([undefined, 'apply']);
});

test('an empty file starts, and is refused once another has been in force', async () => {
  const { mode, change } = watching('');
  expect(mode()).toBe('apply');
  await change('mode: observe\n');
  expect([await change(''), mode()]).toEqual([expect.stringContaining('looks half-written'), 'observe']);
});

test("a file's warnings are logged", () => {
  const { lines } = watching('dns: { options: ["timeout:x"] }\n');
  expect(lines.filter(({ level }) => level === 'warn')).toMatchObject([
    { msg: expect.stringMatching(/config:1: .*timeout:x/) },
  ]);
});
