import { expect, test } from 'vitest';
import { InputError } from '../../src/base/errors.ts';
import { truncationReason } from '../../src/yaml/truncation.ts';

function isRefused(changed, inForce) {
  try {
    return truncationReason(Buffer.from(changed), Buffer.from(inForce), 'file') !== undefined;
  } catch (error) {
    if (error instanceof InputError) return true;
    throw error;
  }
}

/** The last line of each cut of `text` that is taken for a complete file. */
const acceptedCuts = (text, inForce = text) =>
  Array.from(text.trimEnd(), (_, length) => text.slice(0, length))
    .filter((cut) => !isRefused(cut, inForce))
    .map((cut) => cut.match(/.*\r?\n?$/)[0]);

const FILE = `# Settings
---
dns: # of all pods
  ndots: 12
  searches:
    - corp.example
env: [POD_IP]
namespaces:
  - match: prod-*
    mode: observe
`;

test.for(['\n', '\r\n'])('only a cut after a complete line with a value goes unnoticed: %j', (lineBreak) => {
  const lines = ['  ndots: 12', '    - corp.example', 'env: [POD_IP]', '  - match: prod-*'];
  const accepted = acceptedCuts(FILE.replaceAll('\n', lineBreak));
  expect([...new Set(accepted.map((line) => line.replace(/\r?\n$|\r$/, '|')))]).toEqual(
    lines.map((line) => `${line}|`),
  );
});

test('a new version that is cut within a line is noticed while it has fewer lines than the old one', () => {
  const accepted = acceptedCuts('clusterDomain: corp.example\nserviceLinks: true\n', FILE);
  expect(accepted).toEqual(['clusterDomain: corp.example\n']);
});

test.for(['{\n  "dns": { "ndots": 12 },\n  "mode": "observe"\n}\n', '# Settings\n{ env: [],\n  mode: observe }'])(
  'every cut of a file in braces is noticed: %j',
  (text) => expect(acceptedCuts(text)).toEqual([]),
);

test.for([
  ['{}', FILE],
  ['# nothing yet\n', ''],
  ['mode: apply', 'mode: observe\n'],
  ['mode: observe', 'mode: observe\n'],
  ['mode: null\n', 'mode: observe\n'],
  ['dns:\nmode: apply\n', FILE],
  ['mode: apply\nnamespaces:\n# - match: a\n', 'mode: observe\nnamespaces:\n# - match: a\n'],
  ['value: |\n  a:\n', FILE],
  ['env: []\n', 'env: []\nmode: observe\n'],
  [Buffer.from('\ufeffenv: []\n', 'utf16le'), Buffer.from('\ufeffenv: []\nmode: observe\n', 'utf16le')],
])('a deliberate change passes: %#', ([changed, inForce]) => expect(isRefused(changed, inForce)).toBe(false));
