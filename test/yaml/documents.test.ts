import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../src/base/errors.ts';
import { readDocuments, splitDocuments } from '../../src/yaml/documents.ts';

const read = (source) => readDocuments(Buffer.from(source), 'app.yaml');
const values = (source) => read(source).map(({ value }) => value);

// The expected values are what kubectl 1.34 prints for the same text.
describe('a file means what it means to kubectl', () => {
  const clean = '# café\nname: né\nscript: |\n  one\n  two\n';
  const utf16 = () => Buffer.from(`\ufeff${clean}`, 'utf16le');

  test.each([
    ['a byte-order mark', `\ufeff${clean}`],
    ['UTF-16, little end first', utf16()],
    ['UTF-16, big end first', utf16().swap16()],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['CR', clean.replaceAll('\n', '\r')],
    ['no last line break', clean.trimEnd()],
    ['empty documents', `---\n---\n# nothing\n--- # next\n${clean}...\n---\nnull\n---`],
    ['a byte-order mark after a join', `---\n\ufeff${clean}`],
  ])('with %s', (_name, source) => {
    expect(values(source)).toEqual([{ name: 'né', script: 'one\ntwo\n' }]);
  });

  test.each([
    ['[y, Y, yes, On, TRUE, n, NO, off, yEs]', [true, true, true, true, true, false, false, false, 'yEs']],
    ['[~, null, NULL, nULL, ""]', [null, null, null, 'nULL', '']],
    ['[0644, 0o644, 089, 0x1F, -0x1f, 0b11, +12, 1_000, _1, 0x]', [420, 420, 89, 31, -31, 3, 12, 1000, '_1', '0x']],
    ['[1e3, .5, 1., 1_0.5, 1e999, 1.2.3]', [1000, 0.5, 1, 10.5, '1e999', '1.2.3']],
    ['[1:30, 2001-01-01, "yes", \'0644\', =]', ['1:30', '2001-01-01', 'yes', '0644', '=']],
    ['9223372036854775807', 9223372036854775807n],
    ['[!!str 1, !!int "1", !!bool "yes", !!null "", !!binary aGk=, !mine 12]', ['1', 1, true, null, 'hi', '12']],
    ['{on: 1, 010: 2, "<<": 3}', { true: 1, 8: 2, '<<': 3 }],
    ['{a: {x: 1}, a: {z: 2}}', { a: { z: 2 } }],
    ['"a"#comment', 'a'],
    ['\n  a: [\n1, "]",\n  2 # ]\n]\n  b: "x\ny"\n  c: \'it\'\'s\n so\'', { a: [1, ']', 2], b: 'x y', c: "it's so" }],
  ])('the value %j', (text, expected) => {
    expect(values(`v: ${text}`)).toEqual([{ v: expected }]);
  });

  test('a merge overrides the keys above it, and in a list the first map wins', () => {
    const [{ above, list }] = values(
      'b: &b {a: 1, c: 1}\nd: &d {a: 2, e: 2}\nabove: {a: 3, <<: *b, c: 3}\nlist: {<<: [*b, *d]}',
    );
    expect(above).toEqual({ a: 1, c: 3 });
    expect(list).toEqual({ a: 1, c: 1, e: 2 });
  });

  test('an alias is a copy of the nearest anchor above it', () => {
    const [value] = values('a: &x [1]\nb: &y [*x]\nc: &x [2]\nd: *y\ne: *x');
    expect(value).toEqual({ a: [1], b: [[1]], c: [2], d: [[1]], e: [2] });
    expect(value.e).not.toBe(value.c);
  });

  test.each([
    ['a stream', '{"a":"}\\""}{"a":2}\n\t{\n\t"a": 3}', [{ a: '}"' }, { a: 2 }, { a: 3 }]],
    ['objects between separators', '{"a":1}\n---\na: 2', [{ a: 1 }, { a: 2 }]],
    ['a trailing comma and a comment', '{"a":1,}\n# end', [{ a: 1 }]],
    ['a long number', '{"a":9223372036854775807}', [{ a: 9223372036854775807n }]],
  ])('JSON: %s', (_name, source, expected) => {
    expect(values(source)).toEqual(expected);
  });

  test.each(['__proto__: {a: 1}', '{"__proto__": {"a": 1}}', '<<: {__proto__: {a: 1}}'])('%s is only a key', (text) => {
    const [value] = values(text);
    expect(Object.entries(value)).toEqual([['__proto__', { a: 1 }]]);
    expect(value.a).toBeUndefined();
  });
});

describe('an error names file, line and cause', () => {
  const bomb = Array.from({ length: 30 }, (_, n) => `k${n + 1}: &k${n + 1} [*k${n}, *k${n}]`).join('\n');
  const ladder = Array.from({ length: 210 }, (_, n) => `k${n + 1}: &k${n + 1} [*k${n}]`).join('\n');

  test.each([
    ['a: 1\n---\nb:\n\tc: 1', /^app.yaml:4: a tab in the indentation/],
    ['a:\n\u00a0\u00a0b: 1', /^app.yaml:2: a no-break space/],
    ['a:\u00a01\nb: 2', /^app.yaml:1: a no-break space/],
    ['```yaml\na: 1\n```', /^app.yaml:1: a Markdown code fence/],
    ['// web\n{\n"a": 1\n}', /^app.yaml:1: JSON has no comments/],
    ['a: 1\nname: {{ .Release.Name }}', /^app.yaml:2: an unrendered template/],
    ['a: 1\nname: {{ include "x" . }}-web', /^app.yaml:2: an unrendered template/],
    ['{{- if .Values.on }}\n# why\n\na: 1\n{{- end }}', /^app.yaml:1: an unrendered template/],
    ['a:\n  b: 1\n  {{- toYaml .x | nindent 2 }}\nc: 1', /^app.yaml:3: an unrendered template/],
    ['a: |\n  {{ $labels.pod }}\nb: 1\nc: 1\nd: e: f', /^app.yaml:5: not valid YAML or JSON: check the indentation/],
    ['a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> main', /^app.yaml:2: an unresolved merge conflict/],
    ['a: 1\nb: "open\nc: 1', /^app.yaml:[23]: .*closing "quote/],
    ['{\n"a": 1\n"b": 2\n}', /^app.yaml:[23]: not valid YAML or JSON/],
    ['{"a": 1}\n{"a":\n', /^app.yaml:2: not valid YAML or JSON/],
    ['a: 1\nb: \u001b[2J', /^app.yaml:2: the control character U\+001B/],
    [Buffer.from('a: 1', 'utf16le'), /^app.yaml:1: .*save the file as UTF-8/],
    ['a: 1\n--- b: 1', /^app.yaml:2: only a comment may follow/],
    ['a: 1\n...\nb: 1', /^app.yaml:3: kubectl would drop/],
    ['%YAML 1.2\n---\na: 1', /^app.yaml:1: kubectl does not take a %YAML/],
    ['a: &x 1\n---\nb: *x', /^app.yaml:3: this alias .* has no anchor/],
    ['a: &x [*x]', /^app.yaml:1: this alias is inside its own anchor/],
    ['match: *', /^app.yaml:1: .*needs quotes/],
    ['a: "C:\\data"', /^app.yaml:1: .*a backslash starts an escape/],
    ['a: {<<: 1}', /^app.yaml:1: "<<" takes a map/],
    ['a: .inf', /^app.yaml:1: Kubernetes has no number/],
    ['a: !!int x', /^app.yaml:1: the value does not fit its tag/],
    ['~: 1', /^app.yaml:1: a key is empty or null/],
    [`k0: &k0 x\n${bomb}`, /^app.yaml:\d+: aliases expand/],
    [`k0: &k0 x\n${ladder}`, /^app.yaml:\d+: nested more than 200/],
    [`a: ${'['.repeat(100_000)}`, /^app.yaml:1: nested more than 200/],
    [`${'{"a":'.repeat(100_000)}1${'}'.repeat(100_000)}`, /^app.yaml:1: nested more than 200/],
  ])('case %#', (source, message) => {
    expect(() => read(source)).toThrow(message);
  });

  test('no message repeats a value, which may be a password', () => {
    const signs = ['', ...'*&!|>@%`[]{},?:-#"\'\\ '.split('')];
    const messages = signs.flatMap((first) =>
      signs.flatMap((second) =>
        [`${first}${second}S3cr3t`, `${first}S3cr3t${second}S3cr3t`].map((value) => {
          try {
            read(`env:\n- value: ${value}\n  name: A\n`);
            return '';
          } catch (error) {
            return error.message;
          }
        }),
      ),
    );
    expect(messages.filter(Boolean).length).toBeGreaterThan(100);
    expect(messages.filter((message) => message.includes('S3'))).toEqual([]);
  });

  test('no text gives any other kind of error', () => {
    const pieces = [
      ...'{}[]:,-?#|>"\'\t\r\\%!'.split(''),
      '\n',
      '\n  ',
      ': ',
      '- ',
      'a',
      '&x ',
      '*x',
      '<<',
      '---',
      '...',
      '!!int ',
    ];
    const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 25, size: 'max' }).map((list) => list.join(''));
    const failures = fc.sample(texts, { seed: 1, numRuns: 5000 }).filter((text) => {
      try {
        for (const document of read(text)) document.lineOf(['a', 0]);
        return false;
      } catch (error) {
        return !(error instanceof InputError && /^app\.yaml:\d+: /.test(error.message));
      }
    });
    expect(failures).toEqual([]);
  });
});

describe('lineOf', () => {
  test('finds keys and items, through aliases and merges, or else the nearest parent', () => {
    const [, { lineOf }] = read('first: 1\n---\nbase: &b\n  x: 1\nlist:\n- one\n- <<: *b\n  z: 1\n  z: 2\n');
    const paths = [[], ['list', 0], ['list', 1, 'z'], ['list', 1, 'x'], ['list', 7, 'x'], ['base']];
    expect(paths.map(lineOf)).toEqual([3, 6, 9, 4, 5, 3]);
  });

  test('does the same in a JSON stream', () => {
    const [, { lineOf }] = read('{"a":\n1}\n{\n"s": ",[",\n"list": [\n1,\n{\n"z": 1}]}');
    expect([[], ['list', 0], ['list', 1, 'z'], ['list', 7], ['s', 'x']].map(lineOf)).toEqual([3, 6, 8, 5, 4]);
  });
});

test('the documents of a file hold all of its text', () => {
  const source = '# top\r\n--- # one\r\na: 1\r\n\r\n---\r\n---\r\nb: 2\r\n';
  const documents = splitDocuments(Buffer.from(source), 'app.yaml').map(({ parse }) => parse());
  expect(documents.map(({ separator, text }) => separator + text).join('')).toBe(source);
});
