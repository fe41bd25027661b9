import { describe, expect, test } from 'vitest';
import { UNKNOWN } from '../../../../src/registrar/registry.ts';
import { anEntry } from '../../contract.ts';
import { adapterFor, begin, failureOf, stoppedClock } from './adapter.ts';
import { Refusal } from './fake-rules.ts';

const web = (changes = {}) => anEntry({ name: 'web', ...changes });
const errorsOf = (calls) => calls.map(({ error }) => error);

describe('an operation', () => {
  test('is followed to its end before the write settles', async () => {
    const { cloud, put } = await begin({ operationMs: Infinity });
    let settled = false;
    const written = put(web()).then(() => (settled = true));
    await expect.poll(() => cloud.callsOf('GetOperation').length).toBeGreaterThanOrEqual(3);
    expect(settled).toBe(false);
    cloud.settings.operationMs = 0;
    await written;
    expect(cloud.read('web')).toHaveLength(1);
    expect(cloud.callsOf('RegisterInstance')).toHaveLength(1);
  });

  test.each(['INTERNAL_FAILURE', 'INVALID_CHANGE_BATCH'])(
    'that ends in %s fails one entry, in the same words each time',
    async (code) => {
      const { put, lines } = await begin({ failOperation: () => code });
      const failures = await Promise.all([failureOf(put(web())), failureOf(put(web()))]);
      expect(failures).toEqual([{ entryOnly: true, message: expect.stringContaining(code) }, failures[0]]);
      expect(lines).toContainEqual(
        expect.objectContaining({ level: 'warn', code, error: expect.stringMatching(/^request /) }),
      );
    },
  );

  test.each([
    ['THROTTLED_REQUEST', /THROTTLED_REQUEST/],
    ['EXPIRED_TOKEN', /EXPIRED_TOKEN/],
    ['HOSTED_ZONE_NOT_FOUND', /HOSTED_ZONE_NOT_FOUND/],
  ])('that ends in %s pauses all writes', async (code, message) => {
    const { put } = await begin({ failOperation: () => code });
    expect(await failureOf(put(web()))).toEqual({ entryOnly: false, message: expect.stringMatching(message) });
  });

  test('that ends in ACCESS_DENIED fails one entry, and points to Route 53', async () => {
    const { put } = await begin({ failOperation: () => 'ACCESS_DENIED' });
    expect(await failureOf(put(web()))).toEqual({
      entryOnly: true,
      message: expect.stringMatching(/ACCESS_DENIED.*route53/),
    });
  });

  test('that fails to deregister is not taken for a removal', async () => {
    const { registry, put } = await begin({
      failOperation: ({ Type }) => Type === 'DEREGISTER_INSTANCE' && 'INTERNAL_FAILURE',
    });
    await expect(registry.remove(await put(web()))).rejects.toThrow('INTERNAL_FAILURE');
  });

  test('that the last leader left is waited for, and then written over, health and all', async () => {
    const { cloud, put, stop } = await begin({ operationMs: Infinity });
    const entry = web();
    const abandoned = failureOf(put(entry));
    await expect.poll(() => cloud.pending.size).toBe(1);
    stop.abort();
    expect(await abandoned).toBeDefined();

    const next = await adapterFor(cloud);
    await next.registry.list();
    const written = next.put({ ...entry, address: '192.0.2.2', ready: false });
    await expect.poll(() => errorsOf(cloud.callsOf('RegisterInstance'))).toContain('DuplicateRequest');
    cloud.settings.operationMs = 0;
    await written;
    expect(errorsOf(cloud.callsOf('RegisterInstance'))).toEqual([undefined, 'DuplicateRequest', undefined]);
    expect(cloud.read('web')).toMatchObject([{ address: '192.0.2.2', healthy: false }]);
  });

  test('whose end could not be seen is waited for before the next one', async () => {
    const { cloud, registry } = await begin({ operationMs: Infinity, denied: ['GetOperation'] });
    const { instance } = registry.toInstance(web());
    await expect(registry.put(instance, undefined)).rejects.toThrow('servicediscovery:GetOperation');
    cloud.settings.denied = [];
    const removed = registry.remove({ ...instance, fingerprint: UNKNOWN });
    await expect.poll(() => cloud.callsOf('GetOperation').length).toBeGreaterThanOrEqual(3);
    expect(cloud.callsOf('DeregisterInstance')).toEqual([]);
    cloud.settings.operationMs = 0;
    await removed;
    expect(cloud.read('web')).toEqual([]);
  });

  test('that never ends gives up its turn after ten minutes', async () => {
    const advance = stoppedClock();
    const { cloud, put } = await begin({ operationMs: Infinity });
    const failure = failureOf(put(web()));
    await expect.poll(() => cloud.callsOf('GetOperation')).not.toEqual([]);
    advance(10 * 60_000);
    expect(await failure).toEqual({ entryOnly: true, message: expect.stringContaining('not ended after 10 minutes') });
  });

  test('that Cloud Map does not know at first is asked for again', async () => {
    const { cloud, put } = await begin();
    cloud.settings.intercept = ({ action }) => {
      if (action === 'GetOperation' && cloud.callsOf(action).length === 1) throw new Refusal('OperationNotFound');
    };
    await put(web());
    expect(cloud.read('web')).toHaveLength(1);
  });
});

describe('readiness', () => {
  test('is the initial health, and later costs one call and no operation', async () => {
    const { cloud, put } = await begin();
    const entry = web({ ready: false });
    const current = await put(entry);
    expect(cloud.read('web')).toMatchObject([{ healthy: false }]);
    cloud.calls.length = 0;
    await put({ ...entry, ready: true }, current);
    expect(cloud.calls).toMatchObject([{ action: 'UpdateInstanceCustomHealthStatus' }]);
    expect(cloud.read('web')).toMatchObject([{ healthy: true }]);
  });

  test('is listed as it was written while the change is on its way, and later as Cloud Map has it', async () => {
    const advance = stoppedClock();
    const { cloud, registry, put } = await begin({ operationMs: 0, healthMs: 30_000 });
    const entry = web();
    await put({ ...entry, ready: false }, await put(entry));
    expect(cloud.read('web')).toMatchObject([{ healthy: true }]);
    expect((await registry.list()).own).toMatchObject([{ ready: false }]);

    cloud.actions.UpdateInstanceCustomHealthStatus({
      ServiceId: cloud.service('web').Id,
      InstanceId: entry.id,
      Status: 'HEALTHY',
    });
    advance(61_000);
    expect((await registry.list()).own).toMatchObject([{ ready: true }]);
  });

  test('is read from every page', async () => {
    const { cloud, put } = await begin({ pageSize: 2 });
    const entries = Array.from({ length: 5 }, () => web());
    await Promise.all(entries.map(async (entry) => put({ ...entry, ready: false }, await put(entry))));
    const { own } = await (await adapterFor(cloud)).registry.list();
    expect(own.map(({ ready }) => ready)).toEqual(Array(5).fill(false));
  });

  test('that is not known yet is the initial one', async () => {
    const { cloud, put } = await begin({ visibleMs: Infinity });
    await put(web({ ready: false }));
    await put(web());
    const { own } = await (await adapterFor(cloud)).registry.list();
    expect(own.map(({ ready }) => ready)).toEqual([false, true]);
  });

  test("registers the instance again if it was removed behind podwire's back", async () => {
    const { cloud, put } = await begin();
    const entry = web({ ready: false });
    await put(entry);
    const next = await adapterFor(cloud);
    const [current] = (await next.registry.list()).own;
    cloud.service('web').instances.clear();
    await next.put({ ...entry, ready: true }, current);
    expect(cloud.read('web')).toMatchObject([{ healthy: true }]);
  });
});

describe('an instance that was only just registered, and is not found,', () => {
  async function hidden() {
    const context = await begin({ visibleMs: Infinity });
    const entry = web();
    const current = await context.put(entry);
    context.cloud.settings.intercept = () => {
      const missed = errorsOf(context.cloud.calls).includes('InstanceNotFound');
      if (missed) for (const one of context.cloud.service('web').instances.values()) one.visibleAt = 0;
    };
    return { ...context, entry, current };
  }

  test('is still removed', async () => {
    const { cloud, registry, current } = await hidden();
    await registry.remove({ ...current, ready: false });
    expect(errorsOf(cloud.callsOf('DeregisterInstance'))).toEqual(['InstanceNotFound', undefined]);
    expect(cloud.read('web')).toEqual([]);
  });

  test('still gets its health', async () => {
    const { cloud, put, entry, current } = await hidden();
    await put({ ...entry, ready: false }, current);
    expect(cloud.read('web')).toMatchObject([{ healthy: false }]);
    expect(cloud.callsOf('RegisterInstance')).toHaveLength(1);
  });
});

test.each(['instancesPerService', 'instancesPerNamespace'])(
  'the quota of %s fails only the entry that is over it',
  async (quota) => {
    const { cloud, put } = await begin({ [quota]: 1 });
    const entry = web();
    const current = await put(entry);
    expect(await failureOf(put(web()))).toEqual({
      entryOnly: true,
      message: expect.stringContaining('ResourceLimitExceeded'),
    });
    await put({ ...entry, port: 81 }, current);
    expect(cloud.read('web')).toMatchObject([{ port: 81 }]);
  },
);
