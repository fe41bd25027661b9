import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../../../src/base/errors.ts';
import { COMMANDS } from '../../../../src/registrar/registries/cloudmap/api.ts';
import { anEntry } from '../../contract.ts';
import { adapterFor, begin, failureOf } from './adapter.ts';
import { fakeCloudMap } from './fake.ts';
import { Refusal } from './fake-rules.ts';

describe('throttling', () => {
  test('slows the calls down until few are refused, and every write gets through', async () => {
    const cloud = await fakeCloudMap({ callsPerSecond: 40 });
    // Here the length of each wait is what is tested.
    const { registry, put } = await adapterFor(cloud, { sleep: undefined });
    await registry.list();
    await Promise.all(Array.from({ length: 60 }, () => put(anEntry({ name: 'web' }))));
    expect(cloud.read('web')).toHaveLength(60);
    // With no limiter, the 20 registrations beyond the burst would each use up all eight tries.
    expect(cloud.calls.filter(({ error }) => error).length).toBeLessThan(80);
  });

  test('that does not end fails the call after a few tries, and pauses all writes', async () => {
    const { cloud, put } = await begin();
    Object.assign(cloud.settings, { callsPerSecond: 0 });
    expect(await failureOf(put(anEntry()))).toEqual({
      entryOnly: false,
      message: 'Cloud Map keeps throttling CreateService',
    });
    expect(cloud.callsOf('CreateService')).toHaveLength(8);
  });
});

describe('a list', () => {
  const threeServices = (cloud) => {
    for (const name of ['a', 'b', 'c']) for (const id of ['1', '2', '3']) cloud.plant(name, id, {});
  };

  test.each([500, 'cut', 'throttle'])('reads every page although each later one first meets: %s', async (fault) => {
    const { cloud, registry } = await begin({ pageSize: 2 }, threeServices);
    const met = new Set();
    cloud.settings.intercept = ({ action, input }) => {
      if (!input.NextToken || met.size === met.add(JSON.stringify([action, input])).size) return undefined;
      if (fault === 'throttle') throw new Refusal('RequestLimitExceeded');
      return fault;
    };
    expect((await registry.list()).foreign).toHaveLength(9);
  });

  test('fails as a whole if one page cannot be read', async () => {
    const { cloud, registry } = await begin({ pageSize: 2 }, threeServices);
    cloud.settings.intercept = ({ input }) => input.ServiceId === cloud.service('b').Id && input.NextToken && 503;
    await expect(registry.list()).rejects.toThrow('Cloud Map answered ListInstances with InternalFailure');
  });

  test('says so when nothing answers', async () => {
    const { registry } = await adapterFor(await fakeCloudMap({ intercept: () => 'cut' }));
    await expect(registry.list()).rejects.toThrow('no answer from Cloud Map to ListNamespaces: socket hang up');
  });

  test('that hangs ends when the signal is aborted', async () => {
    const cloud = await fakeCloudMap({ intercept: () => new Promise(() => {}) });
    const { registry, stop } = await adapterFor(cloud);
    const failure = failureOf(registry.list());
    await expect.poll(() => cloud.calls).toHaveLength(1);
    stop.abort();
    expect(await failure).toMatchObject({ message: expect.stringContaining('aborted') });
  });
});

describe('rights', () => {
  /** Makes every call that podwire has. */
  async function useAll(cloud) {
    await (await adapterFor(cloud, { namespace: cloud.namespaceId })).registry.list();
    const { registry, put } = await adapterFor(cloud);
    await registry.list();
    cloud.addService('theirs');
    const entry = anEntry();
    const [current] = await Promise.all([put(entry), put(anEntry({ name: 'theirs' }))]);
    await put({ ...entry, ready: false }, current);
    await registry.list();
    await registry.remove(current);
    await registry.prune([]);
  }

  test.each(Object.keys(COMMANDS))('without %s, the message names it', async (action) => {
    await expect(useAll(await fakeCloudMap({ denied: [action] }))).rejects.toThrow(
      `AWS denied servicediscovery:${action}; allow it in the IAM policy`,
    );
  });

  test("the manual's policy has the actions that are used, and no others", () => {
    const page = readFileSync(new URL('../../../../docs/cloud-map.md', import.meta.url), 'utf8');
    const { Statement } = JSON.parse(/```json\n([^`]+)```/.exec(page)[1]);
    const allowed = Statement.flatMap(({ Action }) => Action).filter((action) => !action.startsWith('route53:'));
    expect(new Set(allowed)).toEqual(new Set(Object.keys(COMMANDS).map((action) => `servicediscovery:${action}`)));
  });

  test("one that is missing in Route 53 is named in place of Cloud Map's", async () => {
    const { cloud, put } = await begin();
    cloud.settings.intercept = ({ action }) => {
      if (action !== 'RegisterInstance') return;
      throw new Refusal('AccessDeniedException', 'User: x is not authorized to perform: route53:CreateHealthCheck');
    };
    await expect(put(anEntry())).rejects.toThrow('AWS denied route53:CreateHealthCheck');
  });

  test.each(['RegisterInstance', 'UpdateInstanceCustomHealthStatus', 'DeregisterInstance'])(
    'a denial of %s fails only its entry, also as the first write after a restart',
    async (action) => {
      const { cloud, put } = await begin();
      const entry = anEntry();
      await put(entry);
      cloud.settings.denied = [action];
      const next = await adapterFor(cloud);
      const [current] = (await next.registry.list()).own;
      const write = {
        RegisterInstance: () => next.put(anEntry()),
        UpdateInstanceCustomHealthStatus: () => next.put({ ...entry, ready: false }, current),
        DeregisterInstance: () => next.registry.remove(current),
      }[action];
      expect(await failureOf(write())).toEqual({ entryOnly: true, message: expect.stringContaining(action) });
    },
  );
});

test('the signed request that AWS quotes for a bad signature is in no message and no log', async () => {
  const cloud = await fakeCloudMap();
  cloud.settings.intercept = () => {
    throw new Refusal('InvalidSignatureException', 'The signature does not match.\n\nx-amz-security-token:dummy-token');
  };
  const { registry, lines } = await adapterFor(cloud, { env: { AWS_SESSION_TOKEN: 'dummy-token' } });
  const { message } = await failureOf(registry.list());
  expect(message).toBe("AWS refused podwire's credentials: The signature does not match.");
  expect(JSON.stringify(lines)).not.toContain('dummy-token');
});

test('no region is bad usage', async () => {
  const opening = adapterFor(await fakeCloudMap(), { env: { AWS_REGION: undefined } });
  await expect(opening).rejects.toThrow(InputError);
  await expect(opening).rejects.toThrow('set AWS_REGION');
});

test.each([
  '',
  'a b',
  'key:secret@shop',
  'shop?region=eu-west-1',
  'arn:aws:servicediscovery:eu-west-1:1:namespace/ns-1',
])('cloudmap://%s is bad usage', async (namespace) => {
  const opening = adapterFor(await fakeCloudMap(), { namespace });
  await expect(opening).rejects.toThrow(InputError);
  await expect(opening).rejects.toThrow("takes a namespace's name or id");
});
