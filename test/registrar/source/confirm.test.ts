// A node's registrar, whose lists come from a cache that may be behind.
import { expect, test } from 'vitest';
import { consulAgent } from '../../../src/registrar/registries/consul/agent.ts';
import { consulClient } from '../../../src/registrar/registries/consul/client.ts';
import { fakeApi } from '../../support/fake-api.ts';
import { aNamespace, aPod, podStatus } from '../objects.ts';
import { consulAt } from '../registries/consul/consul.ts';
import { fakeConsul } from '../registries/consul/fake.ts';
import { runPass, runRegistrar } from '../running.ts';

const PODS = '/api/v1/pods';
const NAMESPACES = '/api/v1/namespaces';
const isSingleRead = ({ query }) => query.fieldSelector?.startsWith('metadata.name=');

/** An agent that holds the entry of `web-0`, from an earlier process. */
async function stage() {
  const [api, consul] = await Promise.all([fakeApi(), fakeConsul()]);
  api.put(NAMESPACES, aNamespace('shop'));
  const pod = api.put(PODS, aPod({ name: 'web' }));
  const open = (options) => consulAgent(consulClient(consul.host, {})(options.signal), 'node-1', options);
  await runPass(api, open, { nodeName: 'node-1' });
  api.requests.length = 0;
  consul.requests.length = 0;
  const health = async () => (await consulAt(consul.host).read('web')).map(({ healthy }) => healthy);
  return { api, consul, pod, health, start: () => runRegistrar(api, open, { nodeName: 'node-1' }) };
}

test('lists come from the cache, and nothing is read from etcd while the registry agrees', async () => {
  const { api, start } = await stage();
  const { registrar } = await start();
  await expect.poll(() => registrar.counts()).toMatchObject({ current: 1, pending: 0 });
  const lists = api.requests.filter(({ query }) => !query.watch);
  expect(lists.map(({ query }) => [query.resourceVersion, query.limit])).toEqual(Array(2).fill(['0', undefined]));
});

test.each([
  ['lacks the pod', PODS, () => []],
  ['shows the pod before it had an address', PODS, (pod) => [{ ...pod, status: {} }]],
  ['shows the pod before it was ready', PODS, (pod) => [{ ...pod, status: podStatus('10.0.0.1', false) }]],
  [
    'shows an earlier pod of that name',
    PODS,
    (pod) => [{ ...pod, metadata: { ...pod.metadata, uid: 'x' }, status: {} }],
  ],
  ['shows the Namespace before it was opted in', NAMESPACES, () => [aNamespace('shop', '')]],
])('a cache that %s takes no live entry out', async (_title, stalePath, itemsFor) => {
  const { api, consul, pod, health, start } = await stage();
  api.intercept = ({ path, query }) =>
    path === stalePath &&
    query.resourceVersion === '0' && {
      items: itemsFor(pod),
      metadata: { resourceVersion: pod.metadata.resourceVersion },
    };
  const { registrar } = await start();
  await expect.poll(() => api.requests.filter(isSingleRead)).toHaveLength(2);
  // This one is planned after the answers to those reads.
  api.put(NAMESPACES, aNamespace('bank'));
  api.put(PODS, aPod({ name: 'later' }, { metadata: { namespace: 'bank' } }));
  await expect.poll(() => registrar.counts()).toMatchObject({ current: 2, pending: 0 });
  expect(consul.writes().filter(({ path, body }) => JSON.stringify([path, body]).includes(pod.metadata.uid))).toEqual(
    [],
  );
  expect(await health()).toEqual([true]);
});

test('the entry of a pod that is gone goes once etcd has said so, and not before', async () => {
  const { api, health, start } = await stage();
  api.remove(`${NAMESPACES}/shop/pods/web-0`);
  api.intercept = (request) => isSingleRead(request) && 500;
  await start();
  await expect.poll(() => api.requests.filter(isSingleRead).length).toBeGreaterThan(2);
  expect(await health()).toEqual([true]);
  api.intercept = undefined;
  await expect.poll(health).toEqual([]);
});

test('once the cache has agreed with the registry, a change of health needs no read', async () => {
  const { api, pod, health, start } = await stage();
  const { registrar } = await start();
  await expect.poll(() => registrar.counts()).toMatchObject({ current: 1, pending: 0 });
  api.put(PODS, { ...pod, status: podStatus('10.0.0.1', false) });
  await expect.poll(health).toEqual([false]);
  expect(api.requests.filter(isSingleRead)).toEqual([]);
});
