import { expect, test } from 'vitest';
import { consulCatalog } from '../../src/registrar/registries/consul/catalog.ts';
import { consulClient } from '../../src/registrar/registries/consul/client.ts';
import { fakeApi } from '../support/fake-api.ts';
import { aNamespace, aPod } from './objects.ts';
import { consulAt } from './registries/consul/consul.ts';
import { fakeConsul } from './registries/consul/fake.ts';
import { runPass, runRegistrar } from './running.ts';

/** A cluster with the pod `web-0` in an opted-in namespace, and an empty Consul. */
async function stage() {
  const [api, consul] = await Promise.all([fakeApi(), fakeConsul()]);
  api.put('/api/v1/namespaces', aNamespace('shop'));
  api.put('/api/v1/pods', aPod({ name: 'web' }));
  const open = (options) => consulCatalog(consulClient(consul.host, {})(options.signal), options);
  return { api, consul, open, instances: () => consulAt(consul.host).read('web') };
}

test('a single pass fails when one write is refused, having made the others', async () => {
  const { api, consul, open, instances } = await stage();
  api.put('/api/v1/pods', aPod({ name: 'bank' }, { name: 'bank-0' }));
  consul.denied.add('bank');
  const { error, lines } = await runPass(api, open);
  expect(error).toBe('the registry refused some entries; the log names them');
  expect(lines).toContainEqual(expect.objectContaining({ msg: expect.stringContaining('service:write') }));
  expect(await instances()).toMatchObject([{ healthy: true }]);
});

test('a running registrar leaves the registry alone until it has seen the whole cluster', async () => {
  const { api, consul, open, instances } = await stage();
  await runPass(api, open);
  api.remove('/api/v1/namespaces/shop/pods/web-0');
  consul.requests.length = 0;
  let refusals = 0;
  api.intercept = ({ path }) => path === '/api/v1/services' && ++refusals && 500;
  const { registrar } = await runRegistrar(api, open);
  await expect.poll(() => refusals).toBeGreaterThan(4);
  expect([registrar.whyUnready(), consul.requests]).toEqual([expect.stringMatching(/^cannot list/), []]);
  api.intercept = undefined;
  await expect.poll(instances).toEqual([]);
});

test("another mode's entries are logged and counted", async () => {
  const { api, open } = await stage();
  const findLeftovers = async () => ({ count: 3, message: 'three are left' });
  const { registrar, lines } = await runRegistrar(api, (options) => Object.assign(open(options), { findLeftovers }));
  await expect.poll(() => registrar.counts().leftovers).toBe(3);
  expect(lines).toContainEqual(expect.objectContaining({ level: 'warn', msg: 'three are left' }));
});
