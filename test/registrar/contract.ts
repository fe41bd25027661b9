// What every registry's adapter must do, whatever is behind it.

import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { describe, expect, onTestFinished, test } from 'vitest';
import { calculateChanges } from '../../src/registrar/plan/changes.ts';
import { Reconciler } from '../../src/registrar/reconciler.ts';
import { UNKNOWN } from '../../src/registrar/registry.ts';
import { recordingLog } from '../support/log.ts';

/** An entry of a pod of its own, under a name of its own. */
export function anEntry(changes = {}) {
  const uid = randomUUID();
  return {
    id: `test-${uid}-80-tcp`,
    source: { kind: 'Pod', namespace: 'shop', name: 'web-0', uid },
    name: `web-${uid.slice(0, 8)}`,
    address: '192.0.2.1',
    port: 80,
    protocol: 'tcp',
    tags: ['blue', 'eu-west-1'],
    meta: new Map([['team', 'shop']]),
    ready: true,
    ...changes,
  };
}

/**
 * Defines the tests. `setUp` runs inside each one, and gives:
 * - `open(options)`: a new adapter for the same registry, given RegistryOptions;
 * - `read(name)`: `{ id, address, port, healthy, meta }` for each instance under a name, read without the adapter;
 * - `plant({ cluster, id, name, address, port, meta })`: stores an instance without the adapter, where the adapter
 *   for that cluster would see it.
 */
export function registryContract(title, setUp) {
  async function begin() {
    const outside = await setUp();
    const ownCluster = `test-${randomUUID().slice(0, 8)}`;

    /** A new process: `sync` makes the registry hold these entries, and gives what it wrote and was told. */
    async function start(cluster = ownCluster) {
      const stop = new AbortController();
      onTestFinished(() => stop.abort());
      setMaxListeners(0, stop.signal);
      const { log } = recordingLog();
      const registry = await outside.open({ cluster, log, signal: stop.signal });
      async function sync(entries) {
        const result = { writes: [], problems: [] };
        const of = (uid) => entries.filter(({ source }) => source.uid === uid);
        const view = {
          uids: () => entries.map(({ source }) => source.uid),
          desired: (uid) => of(uid)[0] && { source: of(uid)[0].source, entries: of(uid), problems: [] },
        };
        const observer = {
          problem: (_source, problem) => result.problems.push(problem),
          called: (action, status) => action !== 'list' && status === 'ok' && result.writes.push(action),
        };
        const reconciler = new Reconciler({ registry, view, observer, log, signal: stop.signal });
        await reconciler.list();
        if (!(await reconciler.syncOnce()))
          throw new Error(reconciler.unreadyReason ?? JSON.stringify(result.problems));
        await reconciler.prune();
        return result;
      }
      return { registry, sync, stop };
    }

    const serving = async (name) =>
      (await outside.read(name))
        .filter(({ healthy }) => healthy)
        .map(({ address, port }) => `${address} ${port}`)
        .sort((a, b) => a.localeCompare(b));
    return { ...outside, ...(await start()), cluster: ownCluster, start, serving };
  }

  describe(`${title} keeps the contract`, () => {
    test('an entry is stored with its address, port, metadata and owner', async () => {
      const { sync, read, cluster } = await begin();
      const entry = anEntry();
      expect(await sync([entry])).toEqual({ writes: ['put'], problems: [] });
      const meta = { team: 'shop', 'podwire-cluster': cluster, 'podwire-format': '1', 'podwire-uid': entry.source.uid };
      expect(await read(entry.name)).toMatchObject([
        { id: entry.id, address: '192.0.2.1', port: 80, healthy: true, meta },
      ]);
    });

    test('a new process reads back what was written, and so writes nothing', async () => {
      const { sync, start } = await begin();
      const resolved = { hostname: 'lb.example.com', firstSeen: '2026-01-02T03:04:05Z' };
      const entries = [
        anEntry({ resolved }),
        anEntry({ tags: [], meta: new Map() }),
        anEntry({ address: '2001:db8::1', protocol: 'udp', id: randomUUID().padEnd(63, 'x') }),
        anEntry({ ready: false }),
        anEntry({ meta: new Map(Object.entries({ empty: '', ['__proto__']: 'text', 1: 'one', spaced: ' a b ' })) }),
      ];
      await sync(entries);
      const next = await start();
      expect((await next.sync(entries)).writes).toEqual([]);
      const { own } = await next.registry.list();
      expect(own.find(({ uid }) => uid === entries[0].source.uid)).toMatchObject({
        address: '192.0.2.1',
        port: 80,
        resolved,
      });
    });

    test('an entry gets traffic only while it is ready', async () => {
      const { sync, serving } = await begin();
      const entry = anEntry();
      for (const ready of [false, true, false, true]) {
        expect((await sync([{ ...entry, ready }])).problems).toEqual([]);
        await expect.poll(() => serving(entry.name)).toEqual(ready ? ['192.0.2.1 80'] : []);
      }
    });

    test('changed content replaces the old, also when readiness changes with it', async () => {
      const { sync, read, serving } = await begin();
      const entry = anEntry();
      await sync([entry]);
      const moved = { ...entry, address: '192.0.2.2', meta: new Map([['owner', 'ops']]) };
      expect((await sync([moved])).writes).toEqual(['put']);
      const stored = await read(entry.name);
      expect(stored).toMatchObject([{ address: '192.0.2.2', meta: { owner: 'ops' } }]);
      expect(stored[0].meta).not.toHaveProperty('team');
      await sync([{ ...entry, ready: false }]);
      await expect.poll(() => serving(entry.name)).toEqual([]);
    });

    test('a renamed entry leaves its old name', async () => {
      const { sync, read, serving } = await begin();
      const entry = anEntry();
      await sync([entry]);
      await sync([{ ...entry, name: `${entry.name}-b` }]);
      expect(await read(entry.name)).toEqual([]);
      expect(await serving(`${entry.name}-b`)).toEqual(['192.0.2.1 80']);
    });

    test('removing one replica leaves the other, and removing it again succeeds', async () => {
      const { sync, serving, registry } = await begin();
      const first = anEntry();
      const second = anEntry({ name: first.name, address: '192.0.2.2' });
      await sync([first, second]);
      const current = (await registry.list()).own.find(({ uid }) => uid === first.source.uid);
      expect((await sync([second])).writes).toEqual(['remove']);
      await registry.remove(current);
      expect(await serving(first.name)).toEqual(['192.0.2.2 80']);
    });

    test('a write that may or may not have happened can be repeated or undone', async () => {
      const { registry, serving } = await begin();
      const entry = anEntry();
      await registry.list();
      const { instance } = registry.toInstance(entry);
      const doubtful = { ...instance, fingerprint: UNKNOWN };
      await registry.remove(doubtful);
      await registry.put(instance, doubtful);
      await registry.put(instance, doubtful);
      expect(await serving(entry.name)).toEqual(['192.0.2.1 80']);
    });

    test('metadata that cannot be stored is left out with a problem, and the entry is registered', async () => {
      const { sync, read } = await begin();
      const many = Array.from({ length: 80 }, (_, index) => [`z${index}`, 'x']);
      const entry = anEntry({
        meta: new Map([['bad key', 'x'], ['good', 'kept'], ['long', 'x'.repeat(2000)], ...many]),
      });
      const { problems } = await sync([entry]);
      expect(new Set(problems.map(({ reason }) => reason))).toEqual(new Set(['MetadataDropped']));
      const [{ meta }] = await read(entry.name);
      expect(meta).toMatchObject({ good: 'kept', 'podwire-uid': entry.source.uid });
      expect(Object.keys(meta).filter((key) => key === 'long' || key === 'bad key')).toEqual([]);
      expect((await sync([entry])).writes).toEqual([]);
    });

    test('a name that cannot be stored is a problem, and holds up no other entry', async () => {
      const { sync, serving } = await begin();
      const good = anEntry();
      const { problems } = await sync([anEntry({ name: '../a b\n' }), anEntry({ name: 'x'.repeat(300) }), good]);
      expect(problems.map(({ reason }) => reason)).toEqual(['NotRegistered', 'NotRegistered']);
      expect(await serving(good.name)).toEqual(['192.0.2.1 80']);
    });

    test("a stranger's entry, another cluster's and a later release's are never changed or removed", async () => {
      const { sync, start, plant, read, cluster } = await begin();
      const ours = anEntry();
      const { name } = ours;
      const taken = anEntry({ name, address: '192.0.2.2' });
      await sync([ours]);
      await plant({ cluster, id: taken.id, name, address: '192.0.2.50', port: 80, meta: {} });
      const later = { 'podwire-cluster': cluster, 'podwire-format': '2', 'podwire-uid': randomUUID() };
      await plant({ cluster, id: `later-${randomUUID()}`, name, address: '192.0.2.51', port: 80, meta: later });
      await (await start(`${cluster}-b`)).sync([anEntry({ name, address: '192.0.2.52' })]);

      expect(await sync([ours, taken])).toMatchObject({ writes: [], problems: [{ reason: 'NotRegistered' }] });
      expect((await sync([])).writes).toEqual(['remove']);
      const left = (await read(name)).map(({ address }) => address);
      expect(new Set(left)).toEqual(new Set(['192.0.2.50', '192.0.2.51', '192.0.2.52']));
    });

    test('more entries than fit a page or a transaction are all written, read and removed', async () => {
      const { sync, registry, read } = await begin();
      const { name } = anEntry();
      const entries = Array.from({ length: 110 }, (_, index) => anEntry({ name, address: `192.0.2.${index + 1}` }));
      await sync(entries);
      const { own } = await registry.list();
      const desired = entries.map((entry) => registry.toInstance(entry).instance);
      expect(calculateChanges(desired, own)).toEqual({ puts: [], removals: [] });
      await sync([]);
      expect(await read(name)).toEqual([]);
    });

    test('once it is stopped its calls fail, and its entries stay', async () => {
      const { sync, registry, stop, serving } = await begin();
      const entry = anEntry();
      await sync([entry]);
      const [current] = (await registry.list()).own;
      stop.abort();
      await expect(registry.remove(current)).rejects.toBeInstanceOf(Error);
      await expect(registry.list()).rejects.toBeInstanceOf(Error);
      expect(await serving(entry.name)).toEqual(['192.0.2.1 80']);
    });
  });
}
