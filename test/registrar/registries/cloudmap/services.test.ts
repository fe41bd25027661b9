import { describe, expect, test } from 'vitest';
import { anEntry } from '../../contract.ts';
import { adapterFor, begin, failureOf } from './adapter.ts';
import { fakeCloudMap } from './fake.ts';

const web = (changes = {}) => anEntry({ name: 'web', ...changes });
const CUSTOM_HEALTH = { HealthCheckCustomConfig: { FailureThreshold: 1 } };

describe('the namespace', () => {
  test('is found by name behind empty pages, and another namespace is not read', async () => {
    const cloud = await fakeCloudMap({ pageSize: 1 });
    cloud.plant('web', 'elsewhere', {});
    cloud.addNamespace('other');
    const NamespaceId = cloud.addNamespace('last');
    const { registry, put } = await adapterFor(cloud, { namespace: 'last' });
    expect(await registry.list()).toEqual({ own: [], foreign: [] });
    await put(web());
    expect(cloud.callsOf('CreateService')).toMatchObject([{ input: { NamespaceId } }]);
    expect((await registry.list()).own).toHaveLength(1);
  });

  test('is found by id with no right to list namespaces', async () => {
    const cloud = await fakeCloudMap({ denied: ['ListNamespaces'] });
    cloud.plant('web', 'theirs', {});
    const { registry } = await adapterFor(cloud, { namespace: cloud.namespaceId });
    expect(await registry.list()).toEqual({ own: [], foreign: ['web/theirs'] });
  });

  test.each(['shop', 'ns-0123456789abcdef'])(
    '%s is missing: the message names it and the region',
    async (namespace) => {
      const { registry } = await adapterFor(await fakeCloudMap(), { namespace });
      await expect(registry.list()).rejects.toThrow(
        `Cloud Map has no namespace "${namespace}" in eu-west-1; create it`,
      );
    },
  );

  test('with a twin is refused with both ids, unless it is already in use', async () => {
    const { cloud, registry, put } = await begin();
    await put(web());
    const twin = cloud.addNamespace('shop.internal');
    expect((await registry.list()).own).toHaveLength(1);
    const later = await adapterFor(cloud);
    await expect(later.registry.list()).rejects.toThrow(`use cloudmap://${cloud.namespaceId} or cloudmap://${twin}`);
  });

  test('that is deleted is named by the next write, and is used again once it is back', async () => {
    const { cloud, put } = await begin();
    cloud.namespaces.clear();
    expect(await failureOf(put(web()))).toEqual({
      entryOnly: false,
      message: expect.stringContaining('no namespace "shop.internal"'),
    });
    const NamespaceId = cloud.addNamespace('shop.internal');
    await put(web()).catch(() => put(web()));
    expect([...cloud.services.values()]).toMatchObject([{ NamespaceId, instances: { size: 1 } }]);
  });
});

describe('a missing service', () => {
  test.each([
    ['DNS_PRIVATE', { RoutingPolicy: 'MULTIVALUE', DnsRecords: [{ Type: 'SRV', TTL: 10 }] }],
    ['DNS_PUBLIC', { RoutingPolicy: 'MULTIVALUE', DnsRecords: [{ Type: 'SRV', TTL: 10 }] }],
    ['HTTP', undefined],
  ])('in a %s namespace is made once, with custom health, for all who need it', async (type, DnsConfig) => {
    const { cloud, put } = await begin({ type });
    await Promise.all([put(web()), put(web()), put(web({ address: '2001:db8::1' }))]);
    expect(cloud.callsOf('CreateService')).toHaveLength(1);
    expect(cloud.service('web')).toMatchObject({ DnsConfig, ...CUSTOM_HEALTH });
    expect(cloud.read('web')).toHaveLength(3);
  });

  test.each([
    ['DNS_PRIVATE', ['Web']],
    ['HTTP', ['Web', 'web']],
  ])('in a %s namespace, Web and web give %j, and read back as they were converted', async (type, names) => {
    const { cloud, registry, put } = await begin({ type });
    const written = [await put(web({ name: 'Web' })), await put(web())];
    expect(cloud.names()).toEqual(names);
    const { own } = await registry.list();
    expect(new Set(own.map(({ key }) => key))).toEqual(new Set(written.map(({ key }) => key)));
  });

  test('that someone else makes first is used as it is, and stays theirs', async () => {
    const { cloud, registry, put } = await begin();
    cloud.addService('web', { records: ['A'] });
    const [fitting, six, unready] = [web(), web({ address: '2001:db8::1' }), web({ ready: false })].map(
      (entry) => registry.toInstance(entry).instance,
    );
    await registry.put(unready, undefined);
    expect(await failureOf(registry.put(six, undefined))).toEqual({
      entryOnly: true,
      message: expect.stringContaining('takes no IPv6 address'),
    });
    await registry.put(fitting, undefined);
    expect(cloud.read('web')).toMatchObject([{ id: fitting.id }]);
    await registry.remove(fitting);
    await registry.remove(await put(web()));
    await registry.prune([]);
    expect(cloud.names()).toEqual(['web']);
  });

  test("is known as podwire's even when the answer to its creation was lost", async () => {
    const { cloud, registry, put } = await begin();
    cloud.settings.intercept = ({ action }) => action === 'CreateService' && cloud.names().length === 0 && 'lose';
    await registry.remove(await put(web()));
    await registry.prune([]);
    expect(cloud.callsOf('CreateService').map(({ error }) => error)).toEqual([undefined, 'ServiceAlreadyExists']);
    expect(cloud.names()).toEqual([]);
  });

  test("is made again if it was deleted behind podwire's back", async () => {
    const { cloud, put } = await begin();
    const entry = web();
    const current = await put(entry);
    cloud.services.clear();
    await put({ ...entry, ready: false }, current);
    expect(cloud.read('web')).toMatchObject([{ id: entry.id, healthy: false }]);
  });

  test('that the role may not make holds up only its own entries', async () => {
    const { cloud, put } = await begin({ denied: ['CreateService'] }, (fake) => fake.addService('api'));
    expect(await failureOf(put(web()))).toEqual({
      entryOnly: true,
      message: expect.stringMatching(/service "web": AWS denied servicediscovery:CreateService/),
    });
    await put(anEntry({ name: 'api' }));
    expect(cloud.read('api')).toHaveLength(1);
  });
});

describe('an existing service', () => {
  const V4 = '192.0.2.1';
  const V6 = '2001:db8::1';

  test.each([
    [[], V4],
    [[], V6],
    [['SRV'], V4],
    [['SRV'], V6],
    [['A'], V4],
    [['AAAA'], V6],
  ])('with the records %j takes %s', async (records, address) => {
    const { cloud, put } = await begin({}, (fake) => fake.addService('web', { records }));
    await put(web({ address }));
    expect(cloud.read('web')).toMatchObject([{ address, port: 80 }]);
    expect(cloud.writes()).toEqual(['RegisterInstance']);
  });

  test.each([
    [['A'], V6, 'an A record, which takes no IPv6 address'],
    [['AAAA'], V4, 'an AAAA record, which takes no IPv4 address'],
    [['A', 'AAAA'], V4, 'A and AAAA records'],
    [['CNAME'], V4, 'a CNAME record'],
  ])('with the records %j cannot take %s, and the author is told why', async (records, address, why) => {
    const { registry } = await begin({}, (fake) => fake.addService('web', { records }));
    expect(registry.toInstance(web({ address }))).toEqual({
      problems: [{ reason: 'NotRegistered', message: expect.stringContaining(`"web" has ${why}`) }],
    });
  });

  test.each([{}, { HealthCheckConfig: { Type: 'TCP' } }])(
    'with %j for health takes only what is ready',
    async (health) => {
      const { cloud, registry, put } = await begin({ type: 'HTTP' }, (fake) => fake.addService('web', health));
      expect(registry.toInstance(web({ ready: false }))).toEqual({ problems: [] });
      await put(web());
      expect((await registry.list()).own).toMatchObject([{ ready: true }]);
      expect(cloud.callsOf('GetInstancesHealthStatus')).toEqual([]);
    },
  );

  test('that is deleted in the middle of a list does not fail it', async () => {
    const { cloud, registry } = await begin({}, (fake) => fake.plant('web', 'theirs', {}));
    cloud.settings.intercept = ({ action }) => action === 'ListInstances' && cloud.services.clear();
    expect(await registry.list()).toEqual({ own: [], foreign: [] });
  });
});

describe('an empty service', () => {
  const described = (ownership) => ({
    Description: `Made by podwire, which removes it once it is empty. ${ownership}`,
  });

  test('goes only if this cluster made it, as format 1 says so', async () => {
    const { cloud, registry } = await begin({}, (fake) => {
      fake.addService('ours', described('podwire-cluster=blue podwire-format=1'));
      fake.addService('theirs', described('podwire-cluster=blue-2 podwire-format=1'));
      fake.addService('later', described('podwire-cluster=blue podwire-format=2'));
      fake.addService('plain');
    });
    expect(cloud.writes()).toEqual([]);
    await registry.prune([]);
    expect(cloud.names()).toEqual(['theirs', 'later', 'plain']);
  });

  test('goes with its last instance, and prune then makes no calls', async () => {
    const { cloud, registry, put } = await begin();
    const [first, second] = await Promise.all([put(web()), put(web())]);
    await registry.remove(first);
    await registry.prune([second]);
    expect(cloud.names()).toEqual(['web']);
    await registry.remove(second);
    await registry.prune([]);
    expect(cloud.names()).toEqual([]);
    cloud.calls.length = 0;
    await registry.prune([]);
    expect(cloud.calls).toEqual([]);
  });

  test.each(['Keep. $&', '$& Keep.'])(
    'stays if its description was edited to %j, even since the last list',
    async (edit) => {
      const { cloud, registry, put } = await begin();
      const current = await put(web());
      cloud.service('web').Description = cloud.service('web').Description.replace(/.+/, edit);
      await registry.remove(current);
      await registry.prune([]);
      await registry.list();
      await registry.prune([]);
      expect(cloud.names()).toEqual(['web']);
    },
  );

  test('stays while an entry is desired in it', async () => {
    const { cloud, registry, put } = await begin();
    await registry.remove(await put(web()));
    await registry.prune([registry.toInstance(web({ name: 'WEB' })).instance]);
    expect(cloud.names()).toEqual(['web']);
  });

  test("stays while it holds a stranger's instance, even one that came a moment ago", async () => {
    const { cloud, registry, put } = await begin();
    await registry.remove(await put(web()));
    cloud.settings.intercept = ({ action }) => action === 'DeleteService' && cloud.plant('web', 'theirs', {});
    await registry.prune([]);
    await registry.remove(await put(web()));
    await registry.prune([]);
    expect(cloud.read('web')).toMatchObject([{ id: 'theirs' }]);
    expect(cloud.callsOf('DeleteService')).toMatchObject([{ error: 'ResourceInUse' }]);
  });

  test('that is desired again while it is being deleted is made again', async () => {
    const { cloud, registry, put } = await begin();
    await registry.remove(await put(web()));
    let written = Promise.resolve(undefined);
    cloud.settings.intercept = ({ action }) => {
      if (action === 'DeleteService') written = put(web());
    };
    await registry.prune([]);
    await written;
    expect(cloud.read('web')).toHaveLength(1);
    expect(cloud.calls.filter(({ error }) => error)).toEqual([]);
  });

  test('that could not be deleted is tried again', async () => {
    const { cloud, registry, put } = await begin({ denied: ['DeleteService'] });
    await registry.remove(await put(web()));
    await expect(registry.prune([])).rejects.toThrow('AWS denied servicediscovery:DeleteService');
    cloud.settings.denied = [];
    await registry.prune([]);
    expect(cloud.names()).toEqual([]);
  });
});
