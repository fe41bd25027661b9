import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../src/base/errors.ts';
import { defaultConfig } from '../../src/config/config.ts';
import { namespaceProfile } from '../../src/mutation/profile.ts';
import { parseResolvConf } from '../../src/pod/resolv-conf.ts';
import { runs, texts } from '../support/generated-pods.ts';
import { configOf } from '../support/mutation.ts';

test.each(['', '# nothing\n', '---\n', '{}', 'env:\ndns:\n  searches:\nnamespaces:\n'])(
  '%j gives the defaults',
  (text) => {
    expect(configOf(text)).toEqual(defaultConfig());
  },
);

test.each([
  ['mode: apply\ndns:\n  ndot: 1', 'config.yaml:3: dns.ndot is not a known key; did you mean ndots?'],
  ['mode: dry-run', 'config.yaml:1: mode must be apply or observe, not "dry-run"'],
  ['dns: { ndots: 16 }', 'config.yaml:1: dns.ndots must be a number from 0 to 15, not 16'],
  ['dns: { ndots: "2" }', 'config.yaml:1: dns.ndots must be a number from 0 to 15, not "2"; write it without quotes'],
  ['dns: false', 'config.yaml:1: dns must be a map, not false'],
  ['env: POD_IP', 'config.yaml:1: env must be a list, not "POD_IP"'],
  [
    'env:\n- POD_IP\n- POD_NAM',
    'config.yaml:3: env[1] is "POD_NAM", which is not a known variable; use POD_NAME, or define it under variables',
  ],
  ['env: [none]', 'config.yaml:1: env[0] is "none", which is not a known variable; for none, write []'],
  ['dns: { searches: ["a b"] }', 'config.yaml:1: dns.searches[0] must be a domain name, not "a b"'],
  ['dns: { options: ["ndots:1"] }', 'config.yaml:1: dns.options[0] is set with dns.ndots, not as an option'],
  [
    'dns:\n  options:\n  - timeout: 2',
    'config.yaml:3: dns.options[0] must be a resolver option such as edns0 or timeout:2, not a map',
  ],
  [
    'nodeFacts: { labels: { pod_ip: a } }',
    'config.yaml:1: nodeFacts.labels.pod_ip already has a meaning in podwire; choose another name',
  ],
  ['nodeFacts: { labels: { "a\'b": a } }', 'config.yaml:1: nodeFacts.labels["a\'b"] is not a variable\'s name'],
  ['namespaces:\n- mode: observe', 'config.yaml:2: namespaces[0] needs match or matchLabels'],
  [
    'namespaces:\n- match: a\n  env: [X]',
    'config.yaml:3: namespaces[0].env[0] is "X", which is not a known variable; define it under variables',
  ],
  ['__proto__: { mode: observe }', /^config.yaml:1: __proto__ is not a known key/],
  ['image: {}\nconfig: {}', "config.yaml:2: config is one of the chart's values; give only what is under config"],
  ['- mode: apply', 'config.yaml:1: the configuration must be a map, not a list'],
  ['mode: apply\n---\nmode: observe', 'config.yaml:3: a second document; the configuration is one'],
])('%j is refused with its line and key', (text, message) => {
  expect(() => configOf(text)).toThrow(typeof message === 'string' ? new InputError(message) : message);
});

test("a block's node labels merge with the top level's, and only it may use its own", () => {
  const text =
    'nodeFacts: { labels: { a: x } }\nnamespaces: [{ match: shop, env: [A, B], nodeFacts: { labels: { B: z } } }]';
  expect(namespaceProfile(configOf(text), 'shop').env).toEqual(['A', 'B']);
  expect(() => configOf(`env: [B]\n${text}`)).toThrow('env[0] is "B"');
});

test.each([
  ['legacy-*', 'legacy-a', true],
  ['legacy-*', 'my-legacy-a', false],
  ['*-dev', 'a-dev', true],
  ['a*b*a', 'aba', true],
  ['ab*ba', 'aba', false],
  ['shop', 'shop2', false],
])('the block %s and the namespace %s match: %s', (match, namespace, matches) => {
  const config = configOf(`namespaces: [{ match: "${match}", mode: observe }]`);
  expect(namespaceProfile(config, namespace).mode === 'observe').toBe(matches);
});

const IN_A_POD =
  'nameserver 10.0.0.10\nsearch podwire.svc.k8s.test svc.k8s.test k8s.test\tcorp.test. # note\r\noptions ndots:5\n';

test("a pod's resolv.conf gives the default domain and the node's search domains", () => {
  const resolver = parseResolvConf(`search old.test\n${IN_A_POD}`);
  expect(resolver).toEqual({ clusterDomain: 'k8s.test', nodeSearches: ['corp.test'] });
  expect(configOf('', resolver).profile.clusterDomain).toBe('k8s.test');
  expect(configOf('clusterDomain: other.test', resolver).profile.clusterDomain).toBe('other.test');
});

test.each(['', 'search home.test corp.test lab.test', '#search a.svc.b svc.b b'])(
  '%j tells nothing of a cluster',
  (text) => {
    expect(parseResolvConf(text)).toEqual({ nodeSearches: [] });
  },
);

test('whatever a resolv.conf holds, only domains come out of it', () => {
  const lines = fc.array(
    fc.tuple(fc.constantFrom('', 'search ', 'search a.svc.b svc.b b '), texts).map((parts) => parts.join('')),
  );
  fc.assert(
    fc.property(lines, (all) => {
      const { clusterDomain = 'a', nodeSearches } = parseResolvConf(all.join('\n'));
      for (const domain of [clusterDomain, ...nodeSearches]) expect(domain).toMatch(/^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/);
    }),
    runs(1000),
  );
});
