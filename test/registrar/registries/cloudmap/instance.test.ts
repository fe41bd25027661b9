import fc from 'fast-check';
import { expect, test } from 'vitest';
import { convertEntry, readInstance } from '../../../../src/registrar/registries/cloudmap/instance.ts';
import { anEntry } from '../../contract.ts';
import { checkAttributes, fits } from './fake-rules.ts';

const toInstance = (changes) => convertEntry('blue', anEntry(changes), 'web', undefined);
const withMeta = (pairs) => toInstance({ tags: [], meta: new Map(pairs) });
const SERVICE = { key: 'web', id: 'srv-1', name: 'web', records: ['SRV'], customHealth: true, own: true };

test('format 1 is what is written, and what is read', () => {
  const stored = {
    AWS_INSTANCE_IPV4: '192.0.2.1',
    AWS_INSTANCE_PORT: '80',
    'podwire-cluster': 'blue',
    'podwire-format': '1',
    'podwire-source': 'Service/shop/web',
    'podwire-uid': 'u-1',
    'podwire-hostname': 'lb.example.com',
    'podwire-first-seen': '2026-01-02T03:04:05Z',
    tags: 'a\\,b,c',
    team: 'shop',
  };
  const resolved = { hostname: 'lb.example.com', firstSeen: '2026-01-02T03:04:05Z' };
  const source = { kind: 'Service', namespace: 'shop', name: 'web', uid: 'u-1' };
  const { attributes, ...converted } = toInstance({
    id: 'i-1',
    name: 'web',
    source,
    resolved,
    tags: ['a,b', 'c'],
  }).instance;
  expect(attributes).toEqual(stored);
  expect(readInstance('blue', SERVICE, 'i-1', { ...stored, AWS_INIT_HEALTH_STATUS: 'HEALTHY' })).toEqual(converted);
});

test('an id that makes no DNS name gives way to its digest, the same in every release', () => {
  expect(toInstance({ id: 'x'.repeat(63) }).instance.id).toBe('x'.repeat(63));
  expect(toInstance({ id: 'x'.repeat(64) }).instance.id).toBe('7ce100971f64e7001e8fe5a51973ecdfe1ced42b');
  expect(toInstance({ id: 'a..b' }).instance.id).toMatch(/^[0-9a-f]{40}$/);
});

test.each([
  ['k'.repeat(255), 'v'.repeat(1024)],
  ['empty', ''],
  ['aws_region', 'with\ttab and space '],
])('metadata at the limits is kept (%#)', (key, value) => {
  expect(withMeta([[key, value]])).toMatchObject({ problems: [], instance: { attributes: { [key]: value } } });
});

test.each([
  ['k'.repeat(256), 'v', 'a key is 1 to 255'],
  ['a b', 'v', 'a key is 1 to 255'],
  ['k', 'v'.repeat(1025), 'a value is up to 1024'],
  ['k', ' v', 'starts with no space'],
  ['k', 'café', 'printable ASCII'],
  ['k', 'v\n', 'printable ASCII'],
  ['AWS_INSTANCE_CNAME', 'example.com', 'reserved'],
  ['podwire-hostname', 'example.com', 'reserved'],
])('metadata beyond the limits is left out, with the reason (%#)', (key, value, why) => {
  const { instance, problems } = withMeta([[key, value]]);
  expect(Object.keys(instance.attributes)).not.toContain(key);
  expect(problems).toEqual([{ reason: 'MetadataDropped', message: expect.stringContaining(why) }]);
});

test('the ownership metadata leaves room for 26 attributes, and small ones still fit after one that is too large', () => {
  expect(withMeta(Array.from({ length: 27 }, (_, index) => [`k${index}`, ''])).problems).toMatchObject([
    { message: expect.stringMatching(/"k26".*at most 30/) },
  ]);
  const large = withMeta(['a', 'b', 'c', 'd', 'e'].map((key) => [key, 'v'.repeat(1000)]).concat([['f', 'v']]));
  expect(large.problems).toMatchObject([{ message: expect.stringMatching(/"e".*5000/) }]);
  expect(large.instance.attributes.f).toBe('v');
});

test('a tag that cannot be stored costs that tag alone', () => {
  const { instance, problems } = toInstance({ tags: ['a', 'café', 'x'.repeat(1023), 'b'] });
  expect(instance.attributes.tags).toBe('a,b');
  expect(problems).toHaveLength(2);
});

test('whatever an author writes, the attributes are ones that Cloud Map takes', () => {
  const text = fc.oneof(
    fc.string(),
    fc.string({ unit: 'binary' }),
    fc.nat(1100).map((length) => 'x'.repeat(length)),
  );
  const meta = fc.array(fc.tuple(fc.string({ minLength: 1, maxLength: 4 }), text), { maxLength: 80, size: 'max' });
  const property = fc.property(fc.array(text), meta, (tags, pairs) => {
    const { attributes } = toInstance({ tags, meta: new Map(pairs) }).instance;
    const sent = { ...attributes, AWS_INIT_HEALTH_STATUS: 'UNHEALTHY' };
    expect(() => checkAttributes({ HealthCheckCustomConfig: {} }, sent)).not.toThrow();
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test('a name is refused exactly when Cloud Map would refuse it', () => {
  const piece = fc.constantFrom('a', 'Z', '7', '_', '-', '.', ' ', '/', '\n', 'é', 'x'.repeat(31));
  const names = fc.string({ unit: piece, minLength: 1, maxLength: 6 }).filter((name) => name !== '.');
  const part = 'x'.repeat(63);
  const property = fc.property(names, (name) => {
    expect(toInstance({ name }).instance !== undefined).toBe(fits('ServiceName', name));
  });
  const examples = ['_http._tcp', part, `${part}x`, `${part}.${part}`, `${part}.${part}.x`].map((name) => [name]);
  fc.assert(property, { seed: 7, numRuns: 2000, examples });
});
