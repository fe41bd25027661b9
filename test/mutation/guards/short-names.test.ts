import { describe, expect, test } from 'vitest';
import { admit, configOf, podWith } from '../../support/mutation.ts';

const ndotsOf = ({ pod }) => Number(pod.spec.dnsConfig.options.find(({ name }) => name === 'ndots').value);
const lowest = { config: configOf('dns: { ndots: 1 }') };
const env = (variables) => Object.entries(variables).map(([name, value]) => ({ name, value }));

describe('a short name raises ndots just enough', () => {
  test.each([
    ['web.shop', 2],
    ['kubernetes.default.svc', 3],
    ['db-0.db.shop', 3],
    ['db-0.db.data.svc', 4],
    ['DB-0.DB.Data.SVC', 4],
    ['_grpc._tcp.web.data.svc', 5],
    ['https://web.data.svc/path', 3],
    ['dns:///web.data.svc:50051', 3],
    ['jdbc:oracle:thin:@//db.data.svc/orcl', 3],
    ['postgres://me:secret@db.data.svc:5432/app?user=a@b', 3],
    ['Server=tcp:db.data.svc,1433;User=a@b', 3],
    ['rs0/mongo-0.mongo.data.svc:27017', 4],
    ['a.example.com:1,kafka-0.kafka.data.svc:9092', 4],
    ['1@zk-0.zk.data.svc:9093,2@zk.example.com', 4],
    ['{"hosts":["db.data.svc"]}', 3],
    [String.raw`{"url":"http:\/\/web.data.svc\/"}`, 3],
    ['--endpoint=web.data.svc', 3],
    ['until nc -z db.data.svc 5432; do sleep 1; done', 3],
    ['${HOST:-db.data.svc}', 3],
    ['$(POD_NAME).db.$(NAMESPACE).svc', 4],
    ['${HOSTNAME}.db.$POD_NAMESPACE', 3],
    ['etcd-${i}.etcd.data.svc', 4],
    ['$(hostname -s).etcd.data.svc', 4],
    ['`hostname`.etcd.data.svc', 4],
    ['"$HOSTNAME".etcd.data.svc', 4],
    ['etcd-{0..2}.etcd.data.svc', 4],
    ['$(UNKNOWN).svc', 4],
  ])('%s needs %i', (text, ndots) => {
    expect(ndotsOf(admit(podWith({ args: [text] }), lowest))).toBe(ndots);
  });
});

describe('other text leaves ndots alone', () => {
  test.each([
    'web',
    'web.data.svc.cluster.local',
    'web.data.svc.$(CLUSTER_DOMAIN)',
    'web.data.svc.',
    'api.example.com',
    'web.shop.example.com',
    'web.workshop',
    'web.data.svcs',
    'https://example.com/v1/Orders.a.svc',
    '/etc/certs/web.data.svc',
    'localhost,.svc,.data.svc,*.data.svc',
    '[".data.svc"]',
    'redis://me:pass.word.svc@cache',
    'redis://me:pass.word.svc!1@cache',
    '-Dspring.profiles.shop=on',
    'a..svc',
    `${'a.'.repeat(200)}svc`,
  ])('%s', (text) => {
    const result = admit(podWith({ args: [text] }), lowest);
    expect([ndotsOf(result), result.codes]).toEqual([1, []]);
  });

  test('a full name in a namespace that is called like the end of the domain', () => {
    const pod = podWith({ args: ['web.local.svc.cluster.local'] });
    expect(admit(pod, { namespace: 'local' }).codes).toEqual([]);
  });
});

const exec = { exec: { command: ['ping', 'db.data.svc'] } };

test.each([
  { env: env({ DB: 'db.data.svc' }) },
  { command: ['db.data.svc'] },
  { livenessProbe: exec },
  { readinessProbe: exec },
  { startupProbe: { tcpSocket: { host: 'db.data.svc' } } },
  { lifecycle: { postStart: exec } },
  { lifecycle: { preStop: { httpGet: { host: 'db.data.svc' } } } },
])('a name is found in %j', (container) => {
  expect(ndotsOf(admit(podWith(container)))).toBe(3);
});

test('a name is found in an init container', () => {
  expect(ndotsOf(admit(podWith({}, {}, { initContainers: [{ name: 'wait', args: ['db.data.svc'] }] })))).toBe(3);
});

test.each([
  [env({ DOMAIN: 'db.data.svc', SELF: '$(POD_NAME).$(DOMAIN)' }), 4],
  [env({ SUFFIX: '.data.svc', DB: 'db$(SUFFIX)' }), 3],
  [env({ NAMESPACE: 'other', DB: 'db-0.db.$(NAMESPACE)' }), 2],
  [[{ name: 'NS', valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } }, ...env({ DB: 'db-0.db.$(NS)' })], 3],
])('a name is put together from %j', (variables, ndots) => {
  expect(ndotsOf(admit(podWith({ env: variables })))).toBe(ndots);
});

test('a reference to the namespace is followed where the namespace is not known', () => {
  expect(ndotsOf(admit(podWith({ args: ['db-0.db.$(NAMESPACE)'] }), { namespace: undefined }))).toBe(3);
});

test('references that double each other do not blow up', () => {
  const doubling = Array.from({ length: 200 }, (_, i) => ({ name: `V${i + 1}`, value: `$(V${i})$(V${i})` }));
  expect(admit(podWith({ env: [{ name: 'V0', value: 'a.' }, ...doubling] })).codes).toEqual([]);
});

test('one warning quotes the longest name as written, and nothing round it', () => {
  const variables = env({ TOKEN: 'hunter2', A: 'a.b.svc', URL: 'amqp://me:hunter2@$(TOKEN).mq.shop.svc/vhost' });
  expect(admit(podWith({ env: variables })).messages).toEqual([
    'podwire raises ndots to 4 for a short name; write $(TOKEN).mq.shop.svc.cluster.local',
  ]);
});

test('a name that the configured ndots already serves gives no warning', () => {
  expect(admit(podWith({ args: ['a.b.c.d.e.f.svc'] }), { config: configOf('dns: { ndots: 5 }') }).codes).toEqual([]);
});

test('a sidecar that comes later is warned about, and ndots is not undone', () => {
  const { pod } = admit(podWith());
  pod.spec.containers.push({ name: 'sidecar', args: ['vault.vault.svc'] });
  const second = admit(pod);
  expect([ndotsOf(second), second.codes]).toEqual([2, ['ndots-too-low']]);
});

test('a text that qualifying would make too long to start a process with is left, and ndots raised', () => {
  const text = 'a.b.svc '.repeat(16_000);
  const result = admit(podWith({ args: [text] }, { 'podwire.io/qualify-names': 'true' }));
  expect([result.pod.spec.containers[0].args[0] === text, ndotsOf(result)]).toEqual([true, 3]);
});
