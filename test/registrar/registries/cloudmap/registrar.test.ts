// The whole registrar on Cloud Map, in this process.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { fakeApi } from '../../../support/fake-api.ts';
import { aNamespace, aPod, aService, podStatus } from '../../objects.ts';
import { runPass, runRegistrar } from '../../running.ts';
import { openWith } from './adapter.ts';
import { fakeCloudMap } from './fake.ts';

/** A cluster with one described pod, and a Cloud Map with these settings. The adapter waits a fiftieth as long. */
async function begin(settings = {}) {
  const [api, cloud] = await Promise.all([fakeApi(), fakeCloudMap(settings)]);
  api.put('/api/v1/namespaces', aNamespace('shop'));
  const pod = api.put('/api/v1/pods', aPod({ '80-name': 'web' }));
  const open = (options) =>
    openWith(cloud.env, 'shop.internal', { ...options, sleep: (ms, signal) => sleep(ms / 50, undefined, { signal }) });
  const events = () => api.list('/api/v1/events');
  return { api, cloud, pod, events, once: () => runPass(api, open), daemon: () => runRegistrar(api, open) };
}

test("a pod's readiness and its deletion are followed", async () => {
  const { api, cloud, pod, daemon } = await begin();
  await daemon();
  await expect.poll(() => cloud.read('web')).toMatchObject([{ healthy: true }]);
  api.put('/api/v1/pods', { ...pod, status: podStatus('10.0.0.1', false) });
  await expect.poll(() => cloud.read('web')).toMatchObject([{ healthy: false }]);
  api.remove('/api/v1/namespaces/shop/pods/web-0');
  await expect.poll(() => cloud.names()).toEqual([]);
  expect(cloud.writes()).toEqual([
    'CreateService',
    'RegisterInstance',
    'UpdateInstanceCustomHealthStatus',
    'DeregisterInstance',
    'DeleteService',
  ]);
});

test('in a service with no custom health, a pod is there only while it is ready', async () => {
  const { api, cloud, pod, daemon } = await begin();
  cloud.addService('web', { records: ['A'] });
  await daemon();
  for (const ready of [true, false, true]) {
    api.put('/api/v1/pods', { ...pod, status: podStatus('10.0.0.1', ready) });
    await expect.poll(() => cloud.read('web')).toHaveLength(Number(ready));
  }
});

test("a load balancer's old address goes only after the new one is in", async () => {
  const { api, cloud, daemon } = await begin();
  const service = api.put('/api/v1/services', aService({ name: 'edge' }, [{ ip: '192.0.2.7' }]));
  const addresses = () => cloud.read('edge').map(({ address }) => address);
  await daemon();
  await expect.poll(addresses).toEqual(['192.0.2.7']);

  // The new address fails once, too.
  const failures = ['INTERNAL_FAILURE'];
  const atRemoval = [];
  cloud.settings.failOperation = ({ service: { Name } }) => Name === 'edge' && failures.pop();
  cloud.settings.intercept = ({ action }) => {
    if (action === 'DeregisterInstance') atRemoval.push(addresses());
  };
  api.put('/api/v1/services', { ...service, status: { loadBalancer: { ingress: [{ ip: '192.0.2.8' }] } } });
  await expect.poll(addresses).toEqual(['192.0.2.8']);
  expect(atRemoval).toEqual([['192.0.2.7', '192.0.2.8']]);
});

test('throttling, errors, lost answers and failing operations all end with exactly the desired instances', async () => {
  const { api, cloud, daemon } = await begin({ pageSize: 3, operationMs: 30, visibleMs: 30 });
  const pods = Array.from({ length: 20 }, (_, index) =>
    aPod({ '80-name': `app-${index % 4}` }, { name: `app-${index}`, ip: `10.0.1.${index}` }),
  );
  const faults = { 2: 429, 5: 500, 9: 'lose', 13: 'cut' };
  let operations = 0;
  cloud.settings.intercept = () => faults[cloud.calls.length % 17];
  cloud.settings.failOperation = () => ++operations % 7 === 0 && 'INTERNAL_FAILURE';
  const serving = () =>
    new Set(cloud.names().flatMap((name) => cloud.read(name).map(({ address, healthy }) => `${address} ${healthy}`)));

  for (const pod of pods) api.put('/api/v1/pods', pod);
  await daemon();
  await expect.poll(() => serving().size).toBeGreaterThan(5);
  for (const { metadata } of pods.slice(0, 10)) api.remove(`/api/v1/namespaces/shop/pods/${metadata.name}`);
  for (const pod of pods.slice(15)) api.put('/api/v1/pods', { ...pod, status: podStatus(pod.status.podIP, false) });

  const desired = pods.slice(10).map(({ status }, index) => `${status.podIP} ${index < 5}`);
  await expect.poll(serving, { timeout: 50_000 }).toEqual(new Set(['10.0.0.1 true', ...desired]));
});

test("a service's records that do not fit give an Event, and hold up no other pod", async () => {
  const { api, cloud, once, events } = await begin();
  cloud.addService('web', { records: ['AAAA'] });
  api.put('/api/v1/pods', aPod({ '80-name': 'api' }, { name: 'api-0' }));
  await once();
  expect(events()).toMatchObject([{ reason: 'NotRegistered' }]);
  expect(JSON.stringify(events())).toContain('an AAAA record, which takes no IPv4 address');
  expect(cloud.read('api')).toHaveLength(1);
});

test.each(['ListInstances', 'CreateService', 'RegisterInstance'])(
  'a pass names the missing right to %s',
  async (action) => {
    const { cloud, once } = await begin({ denied: [action] });
    cloud.addService('theirs');
    const result = await once();
    expect([typeof result.error, JSON.stringify(result)]).toEqual([
      'string',
      expect.stringContaining(`AWS denied servicediscovery:${action}`),
    ]);
  },
);

test('a pod that terminates, or is deleted while ready, loses its traffic while no operation ever ends', async () => {
  const { api, cloud, pod, daemon } = await begin();
  api.put('/api/v1/pods', aPod({ '80-name': 'web' }, { name: 'forced' }));
  await daemon();
  await expect.poll(() => cloud.callsOf('GetOperation').length >= 2 && cloud.read('web')).toHaveLength(2);
  cloud.settings.operationMs = Infinity;
  for (let index = 0; index < 300; index++)
    api.put('/api/v1/pods', aPod({ '80-name': 'new' }, { name: `new-${index}` }));
  await expect.poll(() => cloud.pending.size).toBe(32);

  api.put('/api/v1/pods', { ...pod, metadata: { ...pod.metadata, deletionTimestamp: '2026-01-01T00:00:00Z' } });
  api.remove('/api/v1/namespaces/shop/pods/forced');
  await expect.poll(() => cloud.read('web')).toMatchObject([{ healthy: false }, { healthy: false }]);
});
