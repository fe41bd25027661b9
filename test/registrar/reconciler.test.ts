import { setMaxListeners } from 'node:events';
import { setImmediate as realTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { fingerprint } from '../../src/registrar/ownership.ts';
import { Reconciler } from '../../src/registrar/reconciler.ts';
import { EntryError } from '../../src/registrar/registry.ts';
import { runs } from '../support/generated-pods.ts';
import { recordingLog } from '../support/log.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const pass = (seconds) => vi.advanceTimersByTimeAsync(seconds * 1000);
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** A registry in memory whose calls take time, a cluster, and a reconciler between them that can be restarted. */
function world({ keyOf = ({ id }) => id, holdsUnready = true } = {}) {
  const stored = new Map();
  const objects = new Map();
  const state = { calls: [], problems: [], breaches: [], converted: 0, delays: [], keptUp: [], fault: () => undefined };
  Object.assign(state, { delay: () => state.delays.pop() ?? 5, heartbeats: 0, listed: false });
  const { log, lines } = recordingLog();
  let stop;
  let reconciler;

  function open(signal) {
    const busy = new Set();
    /** The effect falls in the middle of the call. A fault of the kind `lost` loses only the answer. */
    async function call(action, key, effect) {
      if (busy.has(key)) state.breaches.push(`two calls at once for ${key}`);
      if (stored.get(key)?.foreign) state.breaches.push(`${action} of the foreign ${key}`);
      state.calls.push(`${action} ${key}`);
      busy.add(key);
      try {
        const fault = state.fault(action, key);
        await sleep(state.delay(action, key));
        signal.throwIfAborted();
        if (fault === 'refused') throw new EntryError(`${key} is refused`);
        if (fault === 'down') throw new Error('the registry is down');
        const result = effect();
        await sleep(state.delay(action, key));
        if (fault === 'lost') throw new Error('no answer');
        return result;
      } finally {
        busy.delete(key);
      }
    }
    const all = (foreign) => [...stored.values()].filter((current) => !!current.foreign === foreign);
    return {
      concurrency: 2,
      relistMs: 30_000,
      list: () => call('list', '*', () => ({ own: all(false), foreign: all(true).map(({ key }) => key) })),
      put: (instance) => call('put', instance.key, () => void stored.set(instance.key, instance)),
      prune: async (desired) => void (state.keptUp = [...desired].map(({ key }) => key)),
      heartbeat: async () => void (state.heartbeats += 1),
      remove: ({ key }) => call('remove', key, () => void stored.delete(key)),
      toInstance(entry) {
        state.converted++;
        const { source, name, address, port, ready } = entry;
        if (name === 'crash') throw new Error('a fault in the adapter');
        const instance = {
          key: keyOf(entry),
          uid: source.uid,
          name,
          address,
          port,
          ready,
          fingerprint: fingerprint([name, address]),
        };
        return { instance: ready || holdsUnready ? instance : undefined, problems: [] };
      },
    };
  }

  function restart() {
    stop?.abort();
    state.listed = false;
    stop = new AbortController();
    setMaxListeners(0, stop.signal);
    const { signal } = stop;
    const view = { uids: () => objects.keys(), desired: (uid) => objects.get(uid) };
    const observer = {
      called: (action, result) => (state.listed ||= !signal.aborted && action === 'list' && result === 'ok'),
      problem: ({ uid }, { message }) => state.problems.push(`${uid}: ${message}`),
    };
    reconciler = new Reconciler({ registry: open(stop.signal), view, observer, log, signal: stop.signal });
    return reconciler;
  }

  /** Gives an object these entries, or with none deletes it. */
  function set(uid, ...changes) {
    const source = { kind: 'Pod', namespace: 'shop', name: uid, uid };
    const entries = changes.map((change) => ({
      id: uid,
      source,
      name: 'web',
      address: '10.0.0.1',
      port: 80,
      ready: true,
      ...change,
    }));
    if (entries.length > 0) objects.set(uid, { source, entries, problems: [] });
    else objects.delete(uid);
    reconciler?.changed(uid);
  }

  return Object.assign(state, {
    stored,
    objects,
    lines,
    set,
    restart,
    reconciler: () => reconciler,
    stop: () => stop.abort(),
    keys: () => [...stored.keys()].sort((a, b) => a.localeCompare(b)),
    writes: () => state.calls.filter((call) => !call.startsWith('list')),
  });
}

async function running(uids, options = {}) {
  const it = world(options);
  for (const uid of uids) it.set(uid, {});
  it.restart().start();
  await pass(1);
  it.calls.length = 0;
  it.converted = 0;
  return it;
}

test('a steady state is read again and again, and never written', async () => {
  const it = await running(['a', 'b']);
  await pass(100);
  expect([it.keys(), it.calls]).toEqual([
    ['a', 'b'],
    ['list *', 'list *', 'list *'],
  ]);
});

test("one object's change costs work for that object alone", async () => {
  const it = await running(['a', 'b', 'c']);
  it.set('b', { ready: false });
  await pass(1);
  expect([it.calls, it.converted, it.stored.get('b').ready]).toEqual([['put b'], 1, false]);
});

test('a change goes before the objects that a first sync has yet to reach', async () => {
  const it = world();
  for (let index = 0; index < 100; index++) it.set(`pod-${index}`, {});
  it.restart().start();
  await pass(0.02);
  it.set('pod-99', { ready: false });
  await pass(0.05);
  expect(it.stored.has('pod-99')).toBe(true);
  expect(it.stored.size).toBeLessThan(20);
});

test('nothing is written before a list has succeeded, and a later list that fails removes nothing', async () => {
  const it = await running(['a', 'b']);
  it.fault = (action) => action === 'list' && 'down';
  await pass(100);
  it.restart().start();
  it.set('b');
  await pass(100);
  expect([it.writes(), it.reconciler().unreadyReason]).toEqual([[], 'the registry is down']);
  it.fault = () => undefined;
  await pass(31);
  expect([it.keys(), it.reconciler().unreadyReason]).toEqual([['a'], undefined]);
});

test('a list does not undo the writes that were made while it ran', async () => {
  const it = await running(['a']);
  it.delays.push(5000, 5);
  await pass(30);
  it.set('a');
  await pass(1);
  it.set('b', {});
  await pass(10);
  expect(it.calls).toEqual(['list *', 'remove a', 'put b']);
});

test("a write to one entry, also during a list, does not make the object's others forgotten or counted twice", async () => {
  const it = await running([]);
  it.set('a', {}, { id: 'a2', port: 81 });
  await pass(1);
  expect(it.reconciler().counts.current).toBe(2);
  it.delays.push(5000, 5);
  await pass(29);
  it.set('a', { ready: false }, { id: 'a2', port: 81 });
  await pass(10);
  expect([it.writes(), it.reconciler().counts.current]).toEqual([['put a', 'put a2', 'put a'], 2]);
  it.set('a');
  await pass(1);
  expect(it.keys()).toEqual([]);
});

test('prune is for the entries that are desired now, and waits for the first list', async () => {
  const it = await running(['a', 'b']);
  it.set('a');
  await pass(2);
  expect(it.keptUp).toEqual(['b']);
  it.keptUp = ['not called'];
  it.fault = () => 'down';
  it.restart().start();
  await pass(10);
  expect(it.keptUp).toEqual(['not called']);
});

test.each([
  ['is for another port', { port: 81 }],
  ['would get no traffic', { ready: false }],
])('an old entry does not wait for a refused one that %s', async (_why, change) => {
  const it = await running(['a']);
  it.fault = (action) => action === 'put' && 'refused';
  it.set('a', { id: 'a2', ...change });
  await pass(1);
  expect(it.keys()).toEqual([]);
});

test('an old entry goes as soon as its replacement is in', async () => {
  const it = await running(['a']);
  it.set('a', { id: 'a2', address: '10.0.0.2' });
  await pass(0.1);
  expect([it.calls, it.lines.slice(-2)]).toMatchObject([
    ['put a2', 'remove a'],
    [
      { msg: 'registered', key: 'a2' },
      { msg: 'removed', key: 'a' },
    ],
  ]);
});

test('the order in which a registry gives back metadata is no change', () => {
  const orders = [
    { a: '1', b: '2', c: '3' },
    { c: '3', b: '2', a: '1' },
    { b: '2', c: '3', a: '1' },
  ];
  expect(new Set(orders.map((metadata) => fingerprint([], metadata))).size).toBe(1);
});

test('an object that the view cannot judge yet keeps its entries', async () => {
  const it = await running(['a']);
  it.objects.set('a', 'undecided');
  await pass(100);
  expect([it.keys(), it.writes(), it.reconciler().counts.pending]).toEqual([['a'], [], 0]);
});

test('a refused removal of what a deleted object left is logged, and tried again', async () => {
  const it = await running(['a']);
  it.fault = (action) => action === 'remove' && 'refused';
  it.set('a');
  await pass(0.1);
  expect(it.lines.at(-1)).toMatchObject({ msg: 'cannot remove an entry', key: 'a' });
  it.fault = () => undefined;
  await pass(5);
  expect(it.keys()).toEqual([]);
});

test('a new address is added before the old one goes, which stays for as long as the new one fails', async () => {
  const it = await running(['a']);
  it.fault = (action) => action === 'put' && 'refused';
  it.set('a', { id: 'a2', address: '10.0.0.2' });
  await pass(100);
  expect(it.keys()).toEqual(['a']);
  it.fault = () => undefined;
  await pass(60);
  expect([it.keys(), it.writes().slice(-2)]).toEqual([['a2'], ['put a2', 'remove a']]);
});

test('an entry that cannot be marked unready is removed instead', async () => {
  const it = await running(['a']);
  it.fault = (action) => action === 'put' && 'refused';
  it.set('a', { ready: false });
  await pass(1);
  expect(it.keys()).toEqual([]);
});

test('a refused entry is reported once, retried ever more slowly, and holds up no other', async () => {
  const it = await running([]);
  it.fault = (_action, key) => key === 'bad' && 'refused';
  it.set('bad', {}, { id: 'sibling', port: 81 });
  it.set('crash', { name: 'crash' });
  it.set('good', {});
  await pass(0.1);
  expect(it.keys()).toEqual(['good', 'sibling']);
  await pass(300);
  expect(it.problems).toEqual(['bad: bad is refused']);
  expect(it.writes().length).toBeLessThan(18);
  expect(it.reconciler().counts.pending).toBe(2);
  expect(it.lines).toContainEqual(expect.objectContaining({ level: 'error', uid: 'crash' }));
});

test('a flood of problems of one kind is cut short, and does not hide another kind', async () => {
  const it = await running([]);
  it.fault = (action) => action === 'put' && 'refused';
  it.set('a', {});
  it.objects.get('a').problems = Array.from({ length: 50 }, (_, index) => ({
    reason: 'MetadataDropped',
    message: `key ${index}`,
  }));
  await pass(100);
  expect([it.problems.length, it.problems.at(-1)]).toEqual([11, 'a: a is refused']);
});

test('while the registry is down the calls do not grow with the number of objects, and afterwards all are written', async () => {
  const it = await running([]);
  it.fault = () => 'down';
  for (let index = 0; index < 500; index++) it.set(`pod-${index}`, {});
  await pass(120);
  expect(it.writes().length).toBeLessThan(32);
  expect(it.problems).toEqual([]);
  expect(it.lines.filter(({ msg }) => msg === 'cannot write to the registry')).toHaveLength(1);
  it.fault = () => undefined;
  await pass(20);
  expect(it.stored.size).toBe(500);
});

describe.each([
  ['a backlog of slow registrations', { delay: (_action, key) => (key.startsWith('pod') ? 2500 : 5) }],
  ['a queue that other entries keep paused', { fault: (_action, key) => key.startsWith('pod') && 'down' }],
  ['writes that hang', { delay: (_action, key) => (key.startsWith('pod') ? 600_000 : 5) }],
])('behind %s', (_title, trouble) => {
  async function behind() {
    const it = await running(['a', 'b', ...Array.from({ length: 300 }, (_, index) => `pod-old-${index}`)]);
    await pass(5);
    Object.assign(it, trouble);
    for (let index = 0; index < 300; index++) it.set(`pod-${index}`, {});
    await pass(40);
    for (let index = 0; index < 300; index++) it.set(`pod-old-${index}`);
    return it;
  }

  test('an entry loses and regains its traffic at once, and a deleted one goes', async () => {
    const it = await behind();
    it.set('a', { ready: false });
    it.set('b');
    await pass(0.1);
    expect([it.stored.get('a').ready, it.stored.has('b')]).toEqual([false, false]);
    it.set('a', {});
    await pass(0.1);
    expect(it.stored.get('a').ready).toBe(true);
  });

  test('heartbeats go on', async () => {
    const it = await behind();
    it.heartbeats = 0;
    await pass(10);
    expect(it.heartbeats).toBe(10);
  });
});

test('an entry that keeps failing stops pausing the queue', async () => {
  const it = await running([]);
  it.fault = (_action, key) => key === 'bad' && 'down';
  it.set('bad', {});
  await pass(60);
  for (let index = 0; index < 20; index++) {
    it.set(`new-${index}`, {});
    await pass(1);
    expect(it.stored.has(`new-${index}`)).toBe(true);
  }
  expect(it.writes().filter((call) => call === 'put bad').length).toBeLessThan(15);
});

test("a change of health that fails backs off, also while its object's other write hangs", async () => {
  const it = await running([]);
  it.set('a', {}, { id: 'a2', port: 81 });
  await pass(1);
  it.delay = (_action, key) => (key === 'a2' ? 600_000 : 5);
  it.fault = (_action, key) => key === 'a' && 'down';
  it.set('a', { ready: false }, { id: 'a2', port: 81, ready: false });
  await pass(60);
  expect(it.writes().length).toBeLessThan(15);
  it.fault = () => undefined;
  await pass(16);
  expect(it.stored.get('a').ready).toBe(false);
});

test('a restore whose answer was lost is undone at once when the pod fails again', async () => {
  const it = await running([]);
  it.set('a', { ready: false });
  await pass(1);
  it.fault = () => 'lost';
  it.set('a', {});
  await pass(0.1);
  it.fault = () => undefined;
  it.delay = (_action, key) => (key === 'a' ? 5 : 600_000);
  for (const uid of ['b', 'c']) it.set(uid, {});
  it.set('a', { ready: false });
  await pass(0.1);
  expect(it.stored.get('a').ready).toBe(false);
});

test('stopping removes nothing, and leaves no timer behind', async () => {
  const it = await running(['a']);
  it.fault = () => 'refused';
  it.set('b', {});
  await pass(1);
  it.stop();
  await pass(1);
  expect([it.keys(), vi.getTimerCount()]).toEqual([['a'], 0]);
});

test.each([
  ['down', 2, true],
  ['down', Infinity, false],
  ['refused', 1, true],
  ['refused', Infinity, false],
])('a single pass whose writes are %s %d times ends with %s', async (fault, times, inStep) => {
  const it = world();
  it.set('a', {});
  it.fault = (action) => action === 'put' && it.writes().length <= times && fault;
  const reconciler = it.restart();
  const result = reconciler.list().then(() => reconciler.syncOnce());
  await pass(60);
  expect([await result, it.stored.has('a')]).toEqual([inStep, inStep]);
});

test("any order of changes, failures, losses and restarts ends with exactly the desired entries, and delays no other entry's health", {
  timeout: 0,
}, async () => {
  const uid = fc.constantFrom('a', 'b', 'c', 'd');
  const entry = fc.record({
    port: fc.constantFrom(80, 81, 82),
    name: fc.constantFrom('web', 'api'),
    address: fc.constantFrom('10.0.0.1', '10.0.0.2'),
    ready: fc.boolean(),
  });
  const step = fc.oneof(
    {
      weight: 6,
      arbitrary: fc.tuple(fc.constant('set'), uid, fc.uniqueArray(entry, { selector: ({ port }) => port })),
    },
    { weight: 5, arbitrary: fc.tuple(fc.constant('wait'), fc.constantFrom(0, 0.004, 0.008, 0.3, 2, 29.9)) },
    {
      weight: 2,
      arbitrary: fc.tuple(fc.constant('faults'), fc.array(fc.constantFrom('down', 'refused', 'lost', false))),
    },
    { weight: 1, arbitrary: fc.tuple(fc.constant('slow'), fc.array(fc.integer({ min: 1, max: 4000 }))) },
    { weight: 4, arbitrary: fc.tuple(fc.constant('flip')) },
    { weight: 1, arbitrary: fc.tuple(fc.constantFrom('restart', 'stop', 'wipe', 'tamper')) },
  );

  const property = fc.asyncProperty(
    fc.boolean(),
    fc.array(step, { maxLength: 40, size: 'max' }),
    async (likeCloudMap, steps) => {
      const keyOf = ({ id, name }) => (likeCloudMap ? `${name}/${id}` : id);
      const it = world({ keyOf, holdsUnready: !likeCloudMap });
      const stranger = { key: keyOf({ id: 'a-82', name: 'web' }), foreign: true };
      const own = () => [...it.stored.values()].filter((current) => current !== stranger);
      const faults = [];
      let stopped = false;
      it.stored.set(stranger.key, stranger);
      // Nothing goes wrong for this entry, though anything may for the other entry of its pod.
      const spared = keyOf({ id: 'z-80', name: 'web' });
      const setSpared = (ready) => it.set('z', { id: 'z-80', ready }, { id: 'z-81', port: 81, ready });
      const others = () => own().filter(({ key }) => key !== spared);
      setSpared(true);
      it.restart().start();
      await pass(1);
      it.fault = (_action, key) => key !== spared && faults.pop();
      it.delay = (_action, key) => (key !== spared && it.delays.pop()) || 5;

      const actions = {
        set: (name, entries) => it.set(name, ...entries.map((one) => ({ ...one, id: `${name}-${one.port}` }))),
        wait: pass,
        async flip() {
          const ready = !it.objects.get('z').entries[0].ready;
          // Where an unready entry is removed, it comes back as a new one, in its turn.
          const isBound = it.listed && (!likeCloudMap || !ready);
          setSpared(ready);
          await pass(0.1);
          const isStale = (it.stored.get(spared)?.ready ?? false) !== ready;
          expect(isBound && isStale).toBe(false);
        },
        faults: (more) => faults.push(...more),
        slow: (more) => it.delays.push(...more),
        restart: () => it.restart().start(),
        stop() {
          it.stop();
          stopped = true;
          it.listed = false;
        },
        wipe: () => others().map(({ key }) => it.stored.delete(key)),
        tamper: () =>
          others().map((current) =>
            it.stored.set(current.key, { ...current, address: '10.9.9.9', fingerprint: 'other' }),
          ),
      };
      for (const [action, ...args] of steps) await actions[action](...args);
      faults.length = 0;
      it.delays.length = 0;
      if (stopped) it.restart().start();
      await pass(120);

      const show = (one) => `${one.key ?? keyOf(one)} ${one.name} ${one.address} ${one.ready}`;
      const desired = [...it.objects.values()].flatMap(({ entries }) => entries);
      const storable = desired.filter((one) => keyOf(one) !== stranger.key && (one.ready || !likeCloudMap));
      expect(new Set(own().map(show))).toEqual(new Set(storable.map(show)));
      expect([it.stored.get(stranger.key), it.breaches]).toEqual([stranger, []]);

      it.calls.length = 0;
      await pass(70);
      expect([it.writes(), it.reconciler().counts]).toEqual([[], { current: storable.length, pending: 0 }]);
      it.stop();
      await realTurn();
    },
  );
  await fc.assert(property, runs(200));
});
