// What the comparisons with the release share.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { MAIN } from '../support/program.ts';

export const RELEASE = process.env.RELEASE_FOLDER;
export const TODAY = join(import.meta.dirname, '../..');
export const RELEASED_MAIN = join(RELEASE, 'dist/main.js');

/** What `observe` gives for each program: `{ released, today }`. */
export const fromBoth = async (observe) => ({ released: await observe(RELEASED_MAIN), today: await observe(MAIN) });

/** What the release has and today lacks. Today may have more. */
export function lost({ released, today }) {
  if (released.length === 0) throw new Error('nothing was read from the release');
  return released.filter((item) => !today.includes(item));
}

/** Each field of a JSON value, as its path and its type. */
export function fieldsOf(value, path = '') {
  if (Array.isArray(value)) return value.flatMap((item) => fieldsOf(item, `${path}[]`));
  if (value === null || typeof value !== 'object') return [`${path}: ${value === null ? null : typeof value}`];
  return Object.entries(value).flatMap(([key, item]) => fieldsOf(item, `${path}.${key}`));
}

/** The release's golden cases. */
export const CASES = readdirSync(join(RELEASE, 'test/cases')).map((name) => {
  const file = (base) => join(RELEASE, 'test/cases', name, base);
  const read = (base) => (existsSync(file(base)) ? readFileSync(file(base), 'utf8') : '');
  return {
    name,
    podFile: file('pod.yaml'),
    pod: parse(read('pod.yaml')),
    config: read('config.yaml'),
    node: parse(read('node.yaml')) ?? undefined,
    expected: parse(read('expected.yaml')),
  };
});
