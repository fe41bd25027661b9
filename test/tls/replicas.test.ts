import { expect, test } from 'vitest';
import { signedPair } from '../support/authority.ts';
import { cluster, formatOne, HOST, SECRET } from './cluster.ts';

/** Two replicas, of which `b` is cut off, and a change of the CA that `a` has followed. */
async function changeWithOneCutOff(change = ({ api }) => api.remove(SECRET)) {
  const world = await cluster();
  const [a, b] = ['a', 'b'].map((address) => world.replica({}, { address }));
  world.endpoints({ a: { ready: true }, b: { ready: true } });
  await Promise.all([a.ready(), b.ready()]);
  const old = world.stored()['ca.crt'];
  b.state.cutOff = true;
  await expect.poll(() => world.lines.map(({ error }) => error)).toContain('no route');
  await change(world);
  await expect.poll(() => world.advance(1000) && a.served).toHaveLength(2);
  async function endOverlap() {
    world.advance(3_600_000);
    await world.passes();
  }
  return { ...world, b, old, endOverlap, onlyNew: () => [[world.stored()['ca.crt']]] };
}

test.for([
  ['is deleted', undefined],
  ['is replaced from a backup', async ({ store }) => store(formatOne(await signedPair([HOST])))],
  [
    'goes together with caBundle',
    ({ api, configure }) => {
      api.remove(SECRET);
      configure();
    },
  ],
])('when the Secret %s, the CA of a replica that is cut off stays trusted until it has moved', async ([, change]) => {
  const { b, old, bundles, stored, endOverlap, lines, advance, onlyNew } = await changeWithOneCutOff(change);
  await endOverlap();
  expect([bundles(), b.provider.whyUnready()]).toEqual([[[stored()['ca.crt'], old]], undefined]);
  expect(lines.filter(({ pods }) => pods?.join() === 'pod-b')).toHaveLength(1);

  b.state.cutOff = false;
  await expect.poll(() => advance(1000) && bundles()).toEqual(onlyNew());
  expect(b.served.at(-1)).toBe(stored()['tls.crt']);
  expect(Object.keys(stored()).sort()).toEqual(['ca.crt', 'ca.key', 'format', 'tls.crt', 'tls.key']);
});

test('a pod that is unready still holds the old CA, and one that is deleted does not', async () => {
  const { old, bundles, endpoints, endOverlap, onlyNew } = await changeWithOneCutOff();
  endpoints({ a: { ready: true }, b: { ready: false } });
  await endOverlap();
  expect(bundles()[0]).toContain(old);
  endpoints({ a: { ready: true }, b: { ready: false, terminating: true } });
  await expect.poll(bundles).toEqual(onlyNew());
});

test('moves that were recorded for another CA do not count', async () => {
  const { old, bundles, store, stored, endOverlap } = await changeWithOneCutOff();
  store({ ...stored(), 'moved-replicas': '0123456789ab a b' });
  await endOverlap();
  expect(bundles()[0]).toContain(old);
});

test('the old CA stays while the list of replicas fails, and goes if the list is forbidden', async () => {
  const { api, old, bundles, endOverlap, lines, onlyNew } = await changeWithOneCutOff();
  api.intercept = ({ path }) => path.endsWith('/endpointslices') && 500;
  await endOverlap();
  expect(bundles()[0]).toContain(old);
  api.intercept = ({ path }) => path.endsWith('/endpointslices') && 403;
  await expect.poll(bundles).toEqual(onlyNew());
  expect(lines.map(({ msg }) => msg).join()).toContain('will be dropped without waiting');
});
