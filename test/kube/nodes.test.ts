import { expect, onTestFinished, test } from 'vitest';
import { NodeCache, summarize } from '../../src/kube/nodes.ts';
import { readFact } from '../../src/pod/node.ts';
import { NODE_FACTS } from '../../src/pod/variables.ts';
import { fakeApi } from '../support/fake-api.ts';
import { recordingLog } from '../support/log.ts';
import { configOf } from '../support/mutation.ts';

const HOSTNAME = 'kubernetes.io/hostname';
const ZONE = 'topology.kubernetes.io/zone';
const nodeOf = (name, labels = {}, addresses = []) => ({
  metadata: { name, labels },
  status: { addresses: addresses.map(([type, address]) => ({ type, address })), images: [{ names: ['large'] }] },
});

test.each([
  [
    'without an override',
    nodeOf('host-1', { [HOSTNAME]: 'host-1' }, [
      ['InternalIP', '10.0.0.1'],
      ['Hostname', 'host-1'],
    ]),
    { NODE_HOSTNAME: 'host-1' },
  ],
  [
    'with --hostname-override',
    nodeOf('other', { [HOSTNAME]: 'label' }, [['Hostname', 'other']]),
    { NODE_HOSTNAME: 'other' },
  ],
  [
    'with a cloud provider',
    nodeOf(
      'i-0abc',
      {
        [HOSTNAME]: 'ip-10-0-0-1',
        [ZONE]: 'eu-west-1a',
        'topology.kubernetes.io/region': 'eu-west-1',
        'node.kubernetes.io/instance-type': 'm7g.large',
      },
      [
        ['ExternalIP', '192.0.2.1'],
        ['InternalDNS', 'ip-10-0-0-1.internal'],
        ['Hostname', 'ip-10-0-0-1.corp'],
      ],
    ),
    {
      NODE_HOSTNAME: 'ip-10-0-0-1.corp',
      NODE_INTERNAL_DNS: 'ip-10-0-0-1.internal',
      NODE_EXTERNAL_IP: '192.0.2.1',
      NODE_ZONE: 'eu-west-1a',
      NODE_REGION: 'eu-west-1',
      NODE_INSTANCE_TYPE: 'm7g.large',
    },
  ],
  [
    'with a provider that reports no host name',
    nodeOf('i-0abc', { [HOSTNAME]: 'label' }, [['InternalIP', '10.0.0.1']]),
    { NODE_HOSTNAME: 'label' },
  ],
  [
    'with two address families',
    nodeOf('n', {}, [
      ['ExternalIP', '2001:db8::1'],
      ['ExternalIP', '192.0.2.1'],
    ]),
    { NODE_HOSTNAME: 'n', NODE_EXTERNAL_IP: '2001:db8::1' },
  ],
  ['with no status yet', { metadata: { name: 'new' } }, { NODE_HOSTNAME: 'new' }],
])('a Node %s gives its facts, and empty ones for the rest', (_shape, node, expected) => {
  const summary = summarize(
    node,
    [...NODE_FACTS.values()].flatMap(({ label }) => label ?? []),
  );
  const facts = [...NODE_FACTS].map(([name, source]) => [name, readFact(summary, source)]);
  expect(facts).toEqual([...NODE_FACTS.keys()].map((name) => [name, expected[name] ?? '']));
});

test('a configured label named constructor is just a label', () => {
  expect(readFact(summarize(nodeOf('n'), ['constructor']), { label: 'constructor' })).toBe('');
});

const ON = 'nodeFacts: { enabled: true }';

async function following(config) {
  const api = await fakeApi();
  api.put('/api/v1/nodes', nodeOf('n1', { [ZONE]: 'a', rack: 'r7' }));
  const cache = new NodeCache(async () => api.client, recordingLog().log);
  onTestFinished(() => cache.stop());
  await cache.follow(configOf(config));
  return { api, cache };
}

test('the cluster is asked nothing while node facts are off', async () => {
  expect((await following('nodeFacts: { labels: { RACK: rack } }')).api.requests).toEqual([]);
});

test('only the labels that are facts are kept, and a new one is fetched when the configuration names it', async () => {
  const { api, cache } = await following(`namespaces: [{ match: a, ${ON} }]`);
  expect(cache.get('n1')).toEqual({ name: 'n1', labels: { [ZONE]: 'a' } });

  const followed = cache.follow(configOf('nodeFacts: { enabled: true, labels: { RACK: rack } }'));
  expect(cache.get('n1')).toBeUndefined();
  await followed;
  expect(cache.get('n1').labels).toEqual({ [ZONE]: 'a', rack: 'r7' });

  await cache.follow(configOf());
  await expect.poll(() => api.watchCount()).toBe(0);
});

test('a change is seen after a reset and an expired version, and the Nodes stay known meanwhile', async () => {
  const { api, cache } = await following(ON);
  api.intercept = () => 503;
  api.reset();
  api.put('/api/v1/nodes', nodeOf('n1', { [ZONE]: 'b' }));
  api.compact();
  await expect.poll(() => cache.isCurrent).toBe(false);
  expect(cache.get('n1').labels[ZONE]).toBe('a');

  api.intercept = undefined;
  await expect.poll(() => cache.get('n1').labels[ZONE]).toBe('b');
});

test('with no cluster to ask, that is logged and nothing is thrown', async () => {
  const { log, lines } = recordingLog();
  const cache = new NodeCache(() => Promise.reject(new Error('no kubeconfig')), log);
  await cache.follow(configOf(ON));
  expect([lines, cache.get('n1')]).toMatchObject([[{ level: 'error', error: 'no kubeconfig' }], undefined]);
});

test('a large cluster is read whole, in small pages', async () => {
  const { api, cache } = await following('');
  for (let index = 0; index < 600; index++) api.put('/api/v1/nodes', nodeOf(`node-${index}`));
  await cache.follow(configOf(ON));
  const pages = api.requests.filter(({ path, query }) => path === '/api/v1/nodes' && !query.watch);
  expect([cache.size, pages.length]).toEqual([601, 25]);
});
