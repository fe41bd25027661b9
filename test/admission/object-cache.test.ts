import { Registry } from 'prom-client';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { LOOKUP_LIMITS } from '../../src/admission/limits.ts';
import { ObjectCache } from '../../src/admission/object-cache.ts';
import { recordLookups } from '../../src/telemetry/lookups.ts';
import { fakeApi } from '../support/fake-api.ts';
import { recordingLog } from '../support/log.ts';

beforeEach(() => void vi.useFakeTimers({ toFake: ['performance'] }));
afterEach(() => void vi.useRealTimers());

const found = (text) => ({ value: text });

/** A cache of each ConfigMap's `text`, in a cluster that has the ConfigMaps a to e. */
async function cacheWith(limits = {}) {
  const api = await fakeApi();
  const put = (name, text) => api.put('/api/v1/configmaps', { metadata: { namespace: 'shop', name }, data: { text } });
  for (const name of 'abcde') put(name, name);
  const { log, lines } = recordingLog();
  const summarized = [];
  const results = [];
  const cache = new ObjectCache(
    {
      kind: 'ConfigMap',
      path: (name, namespace) => `/api/v1/namespaces/${namespace}/configmaps/${name}`,
      summarize({ data }) {
        summarized.push(data.text);
        return found(data.text);
      },
      bytesOf: () => 10_000,
    },
    {
      client: api.client,
      recorder: { ...recordLookups(log, new Registry()), count: (_kind, result) => results.push(result) },
      limits: { ...LOOKUP_LIMITS, getTimeoutMs: 30_000, ...limits },
    },
  );
  const times = (given) => ({ notBefore: 0, deadline: performance.now() + 30_000, ...given });
  const get = (name, given = {}) => cache.get('shop', name, times(given));

  function getAfresh(name) {
    vi.advanceTimersByTime(1);
    return get(name, { notBefore: performance.now() });
  }

  /** Makes the API server hold each answer, as it was when asked, until its function in the list is called. */
  function hold() {
    const held = [];
    api.intercept = ({ path }) => {
      const object = api.get(path);
      return new Promise((resolve) => held.push(() => resolve(object)));
    };
    return held;
  }
  const getAll = (names) => cache.getAll('shop', names, times({}));
  return { api, put, get, getAfresh, getAll, hold, summarized, results, lines };
}

test('an object is summarized once for each version, however often it is read', async () => {
  const { api, put, getAfresh, summarized } = await cacheWith();
  expect([await getAfresh('a'), await getAfresh('a')]).toEqual([found('a'), found('a')]);
  put('a', 'changed');
  expect(await getAfresh('a')).toEqual(found('changed'));
  expect([api.requests.length, summarized]).toEqual([3, ['a', 'changed']]);
});

test('reviews that come together share one get', async () => {
  const { api, get, results } = await cacheWith();
  expect(await Promise.all([get('a'), get('a'), get('a')])).toEqual([found('a'), found('a'), found('a')]);
  expect([api.requests.length, results]).toEqual([1, ['found', 'cached', 'cached']]);
});

test('a get that was already under way is too old for a fresh read, and those who wait share the next', async () => {
  const { api, put, get, getAfresh, hold } = await cacheWith();
  const held = hold();
  const early = get('a');
  await expect.poll(() => held.length).toBe(1);
  put('a', 'changed');
  api.intercept = undefined;
  const later = [getAfresh('a'), getAfresh('a')];
  held[0]();
  expect(await Promise.all([early, ...later])).toEqual([found('a'), found('changed'), found('changed')]);
  expect(api.requests).toHaveLength(2);
});

test('a 404 is not kept, and drops what was', async () => {
  const { api, put, get, getAfresh, lines } = await cacheWith();
  await get('a');
  api.remove('/api/v1/namespaces/shop/configmaps/a');
  expect([await getAfresh('a'), await get('a')]).toEqual([{ unread: 'missing' }, { unread: 'missing' }]);
  put('a', 'back');
  expect([await get('a'), lines]).toEqual([found('back'), []]);
});

test.each([
  [403, 'forbidden'],
  [401, 'forbidden'],
  [500, 'failed'],
])('a %i counts as %s, is logged once, and is not kept', async (status, unread) => {
  const { api, get, results, lines } = await cacheWith();
  api.intercept = () => status;
  expect([await get('a'), await get('b')]).toEqual([{ unread }, { unread }]);
  api.intercept = undefined;
  expect([await get('a'), results]).toEqual([found('a'), [unread, unread, 'found']]);
  expect(lines).toMatchObject([{ level: 'warn', kind: 'ConfigMap', error: `refused with ${status}` }]);
});

test('a review stops waiting at its deadline, and the next one has the late answer', async () => {
  const { api, get, hold, summarized } = await cacheWith();
  const held = hold();
  expect(await get('a', { deadline: performance.now() })).toEqual({ unread: 'timeout' });
  await expect.poll(() => held.length).toBe(1);
  held[0]();
  await expect.poll(() => summarized).toEqual(['a']);
  expect([await get('a'), api.requests.length]).toEqual([found('a'), 1]);
});

test('gets that hang are ended, those in the queue too', async () => {
  const { getAll, hold } = await cacheWith({ getTimeoutMs: 1, concurrentGets: 1 });
  hold();
  expect([...(await getAll(['a', 'b'])).values()]).toEqual([{ unread: 'timeout' }, { unread: 'timeout' }]);
});

test('only so many gets are under way at once', async () => {
  const { api, getAll, summarized } = await cacheWith({ concurrentGets: 2 });
  const underWay = [];
  api.intercept = () => void underWay.push(api.requests.length - summarized.length);
  expect([...(await getAll(['a', 'b', 'c', 'd', 'e'])).values()]).toEqual(['a', 'b', 'c', 'd', 'e'].map(found));
  expect(Math.max(...underWay)).toBeLessThanOrEqual(2);
});

test('past the rate limit no get is made, cached objects are still given, and time restores the limit', async () => {
  const { api, get, results } = await cacheWith({ burst: 2, getsPerSecond: 1 });
  vi.advanceTimersByTime(60_000);
  for (const name of 'ab') await get(name);
  expect([await get('c'), await get('a'), api.requests.length]).toEqual([{ unread: 'failed' }, found('a'), 2]);
  vi.advanceTimersByTime(1000);
  for (const name of 'cd') await get(name);
  expect(results).toEqual(['found', 'found', 'throttled', 'cached', 'found', 'throttled']);
});

test('past the memory bound the least recently used object is dropped', async () => {
  const { get, results } = await cacheWith({ cacheBytes: { ConfigMap: 25_000 } });
  for (const name of 'abacab') await get(name);
  expect(results).toEqual(['found', 'found', 'cached', 'found', 'cached', 'found']);
});

test('an object that is too large, and those past the limit for one pod, are unread', async () => {
  const { put, getAll } = await cacheWith({ objectBytes: 1000, objectsPerPod: 2 });
  put('b', 'b'.repeat(1000));
  expect(Object.fromEntries(await getAll(['a', 'b', 'c']))).toEqual({
    a: found('a'),
    b: { unread: 'too-large' },
    c: { unread: 'too-large' },
  });
});

test.each(['', '..', '../secrets/a', 'a?watch=1', 'a'.repeat(254)])('the bad name %# makes no call', async (name) => {
  const { api, get } = await cacheWith();
  expect([await get(name), api.requests]).toEqual([{ unread: 'missing' }, []]);
});
