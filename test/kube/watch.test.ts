import { expect, onTestFinished, test } from 'vitest';
import { watchResource } from '../../src/kube/watch.ts';
import { fakeApi } from '../support/fake-api.ts';
import { recordingLog } from '../support/log.ts';

const NODES = '/api/v1/nodes';
const node = (name, zone, more = {}) => ({ metadata: { name, labels: { zone } }, ...more });

async function watching(nodes, options = {}) {
  const api = await fakeApi();
  for (const object of nodes) api.put(NODES, object);
  const changes = [];
  const { log, lines } = recordingLog();
  const watch = watchResource(api.client, {
    path: NODES,
    keep: (object) => object.metadata.labels.zone,
    onChange: (key, value) => changes.push([key, value]),
    log,
    timing: { firstRetryMs: 5, longestRetryMs: 20 },
    ...options,
  });
  onTestFinished(() => watch.stop());
  await watch.whenSynced;
  await expect.poll(api.watchCount).toBe(1);
  const lists = () => api.requests.filter(({ query }) => !query.watch);
  return { api, watch, changes, lines, lists, items: () => Object.fromEntries(watch.items) };
}

test('a list is read in pages, and then changes follow', async () => {
  const { api, watch, items, lists } = await watching([node('a', '1'), node('b', '1'), node('c', '2')], {
    query: { limit: 2 },
  });
  expect(items()).toEqual({ a: '1', b: '1', c: '2' });
  expect([lists().length, watch.synced, watch.healthy]).toEqual([2, true, true]);
  api.put(NODES, node('a', 'é'.repeat(200_000)));
  api.remove(`${NODES}/b`);
  await expect.poll(items).toEqual({ a: 'é'.repeat(200_000), c: '2' });
});

test('a change to what is not kept is not announced', async () => {
  const { api, changes } = await watching([node('a', '1')]);
  api.put(NODES, node('a', '1', { status: { heartbeat: 2 } }));
  api.put(NODES, node('a', undefined));
  await expect
    .poll(() => changes)
    .toEqual([
      ['a', '1'],
      ['a', undefined],
    ]);
});

test('after a reset the watch resumes from its last bookmark, with no new list', async () => {
  const { api, items, lists } = await watching([node('a', '1')]);
  api.put('/api/v1/pods', { metadata: { namespace: 'x', name: 'other' } });
  api.compact();
  api.intercept = ({ query }, response) => {
    api.intercept = undefined;
    const object = { metadata: { resourceVersion: String(Number(query.resourceVersion) + 1) } };
    return Boolean(response.end(`${JSON.stringify({ type: 'BOOKMARK', object })}\n`));
  };
  api.reset();
  api.put(NODES, node('b', '2'));
  await expect.poll(items).toEqual({ a: '1', b: '2' });
  expect(lists()).toHaveLength(1);
});

test('an expired version brings a new list, and what went meanwhile is announced as gone', async () => {
  const { api, changes } = await watching([node('a', '1'), node('b', '1')]);
  api.reset();
  api.remove(`${NODES}/a`);
  api.compact();
  await expect.poll(() => changes.slice(2)).toEqual([['a', undefined]]);
});

test('a list that fails halfway changes nothing, and the fault is logged once', async () => {
  const { api, watch, items, lines, lists } = await watching([node('a', '1'), node('b', '1'), node('c', '1')], {
    query: { limit: 1 },
  });
  api.intercept = ({ query }) => query.continue && 500;
  api.reset();
  api.remove(`${NODES}/a`);
  api.compact();
  await expect.poll(() => lists().length).toBeGreaterThan(10);
  expect(items()).toEqual({ a: '1', b: '1', c: '1' });
  expect(lines.filter(({ level, error }) => level === 'warn' && error.includes('500'))).toHaveLength(1);
  expect([watch.synced, watch.healthy]).toEqual([true, false]);
  api.intercept = undefined;
  await expect.poll(items).toEqual({ b: '1', c: '1' });
  expect(watch.healthy).toBe(true);
});

test('an answer that is no list is not taken for an empty one', async () => {
  const { api, items, lines } = await watching([node('a', '1')]);
  api.intercept = ({ query }) => (query.watch ? 410 : { metadata: {} });
  api.reset();
  await expect.poll(() => lines.map(({ error }) => error).join()).toContain('is not a list');
  expect(items()).toEqual({ a: '1' });
});

test('a connection that falls silent is replaced', async () => {
  const { api, items } = await watching([], { timing: { watchSeconds: 1, graceMs: 50, firstRetryMs: 5 } });
  api.silence();
  api.put(NODES, node('a', '1'));
  await expect.poll(items).toEqual({ a: '1' });
});

test('an object that cannot be read keeps its last value, and hides no other', async () => {
  const { api, items, lines } = await watching([node('a', '1')], {
    onChange() {
      throw new Error('a fault in the listener');
    },
  });
  api.put(NODES, { metadata: { name: 'a' } });
  api.put(NODES, node('b', '2'));
  await expect.poll(items).toEqual({ a: '1', b: '2' });
  expect(lines.map(({ msg }) => msg)).toContain('cannot read an object');
});

test('stopping closes the connection', async () => {
  const { api, watch } = await watching([]);
  watch.stop();
  await expect.poll(api.watchCount).toBe(0);
});

test('lists from the cache never go back in time, and fall back to etcd when the cache lags', async () => {
  const { api, items, lists } = await watching([node('a', '1')], { fromCache: true });
  const { resourceVersion } = api.put(NODES, node('b', '1')).metadata;
  await expect.poll(items).toHaveProperty('b');
  api.intercept = ({ query }) => !query.watch && query.resourceVersion && 504;
  api.reset();
  api.remove(`${NODES}/a`);
  api.compact();
  await expect.poll(items).toEqual({ b: '1' });
  expect(lists().map(({ query }) => query)).toEqual([
    { resourceVersion: '0', resourceVersionMatch: 'NotOlderThan' },
    { resourceVersion, resourceVersionMatch: 'NotOlderThan' },
    { limit: '100' },
  ]);
});
