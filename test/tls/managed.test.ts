import { X509Certificate } from 'node:crypto';
import { expect, test } from 'vitest';
import { issueAuthority, issueServer } from '../../src/tls/issue.ts';
import { isSignedBy, validityOf } from '../../src/tls/pair.ts';
import { DAY, days, signedPair } from '../support/authority.ts';
import { cluster, formatOne, HOST, MUTATING, mapValues, SECRET, SECRETS, VALIDATING } from './cluster.ts';

test('replicas that start together agree on one Secret, and every webhook trusts it', async () => {
  const { api, replica, stored, bundles, entries } = await cluster();
  const replicas = [replica(), replica(), replica(), replica()];
  await Promise.all(replicas.map(({ ready }) => ready()));
  expect(replicas.map(({ served }) => served)).toEqual(replicas.map(() => [stored()['tls.crt']]));
  expect(bundles()).toEqual([[stored()['ca.crt']]]);
  expect(new X509Certificate(stored()['tls.crt']).subjectAltName).toBe(`DNS:${HOST}`);
  expect(entries().map(({ unknownField }) => unknownField)).toEqual(['kept', 'kept', 'kept']);
  expect(api.get(SECRET).metadata.ownerReferences[0].uid).toBe(api.get(`${MUTATING}/podwire`).metadata.uid);
});

test('a Secret of format 1, in the middle of an overlap, is served and not written to', async () => {
  const { replica, store, configure, writes, passes, advance } = await cluster();
  const [pair, old] = await Promise.all([signedPair([HOST]), issueAuthority(days(-1, 30))]);
  const until = new Date(Date.now() + 600_000).toISOString();
  store({ ...formatOne(pair), 'previous-ca.crt': old.cert, 'previous-until': until });
  configure({ caBundle: btoa(pair.authority.cert + old.cert) });
  const { served, ready } = replica();
  await passes();
  expect(served).toEqual([]);
  advance(10_000);
  await ready();
  await passes();
  expect([served, writes()]).toEqual([[pair.cert], []]);
});

test('a replica is not ready until caBundle is set, and says why', async () => {
  const { api, replica, lines, passes } = await cluster();
  api.intercept = ({ method, path }) => method === 'PATCH' && path.startsWith(VALIDATING) && 403;
  const { provider, served, ready } = replica();
  await expect.poll(() => provider.whyUnready()).toContain('refused with 403');
  await passes();
  expect(served).toEqual([]);
  expect(lines.filter(({ level }) => level === 'warn')).toHaveLength(1);
  api.intercept = undefined;
  await ready();
});

test('with no webhook configuration nothing is written, and a validating one is optional', async () => {
  const { api, replica, writes, bundles, stored } = await cluster();
  const mutating = api.remove(`${MUTATING}/podwire`);
  api.remove(`${VALIDATING}/podwire`);
  const { provider, ready } = replica();
  await expect.poll(() => provider.whyUnready()).toContain('MutatingWebhookConfiguration podwire is missing');
  expect(writes()).toEqual([]);
  api.put(MUTATING, mutating);
  await ready();
  expect(bundles()).toEqual([[stored()['ca.crt']]]);
});

test.for([
  ['wiped', async () => undefined],
  ['garbled', async () => btoa('nonsense')],
  ["given a stranger's CA", async () => btoa((await issueAuthority(days(-1, 1))).cert)],
])('a caBundle that is %s is restored as soon as the watch reports it', async ([, overwrite]) => {
  const { api, replica, configure, bundles, stored } = await cluster();
  await replica({ resyncMs: 3_600_000, propagationMs: 3_600_000 }).ready();
  await expect.poll(api.watchCount).toBe(3);
  const before = stored();
  configure({ caBundle: await overwrite() });
  await expect.poll(bundles).toEqual([[before['ca.crt']]]);
  expect(stored()).toEqual(before);
});

test('the server certificate is renewed after two thirds of its life, under the same CA', async () => {
  const { replica, stored, advance, passes } = await cluster();
  const { served, ready } = replica();
  await ready();
  const before = stored();
  advance(59 * DAY);
  await passes();
  expect(served).toHaveLength(1);
  const now = advance(2 * DAY);
  await expect.poll(() => served).toHaveLength(2);
  expect(stored()['ca.crt']).toBe(before['ca.crt']);
  expect(Math.round((validityOf(served[1]).to - now) / DAY)).toBe(90);
});

test.for([
  ['is deleted', ({ api }) => api.remove(SECRET)],
  ['is emptied', ({ store }) => store({})],
  ["loses the CA's key", ({ store, stored }) => store({ ...stored(), 'ca.key': stored()['tls.key'] })],
  ['is replaced from a backup', async ({ store }) => store(formatOne(await signedPair([HOST])))],
  [
    'holds an ageing CA',
    async ({ store, stored }) => {
      const { cert, key } = await issueAuthority(days(-300, 100));
      store({ ...stored(), 'ca.crt': cert, 'ca.key': key });
    },
  ],
])('when the Secret %s, both CAs are trusted, then the replicas move, then the old CA goes', async ([, damage]) => {
  const world = await cluster();
  const { api, replica, stored, bundles, advance, passes, writes } = world;
  const replicas = [replica(), replica()];
  await Promise.all(replicas.map(({ ready }) => ready()));
  const before = stored();
  const serving = () => replicas.map(({ served }) => served.at(-1));

  api.requests.length = 0;
  await damage(world);
  await expect.poll(() => bundles().map((certs) => certs.length)).toEqual([2]);
  await passes();
  const after = stored();
  expect(bundles()).toEqual([[after['ca.crt'], before['ca.crt']]]);
  expect(serving()).toEqual([before['tls.crt'], before['tls.crt']]);

  await expect.poll(() => advance(1000) && serving()).toEqual([after['tls.crt'], after['tls.crt']]);
  const written = writes().flatMap(({ body }) => (Array.isArray(body) ? atob(body.at(-1).value) : []));
  expect(written.filter((bundle) => !bundle.includes(before['ca.crt']))).toEqual([]);
  expect(isSignedBy(after['tls.crt'], after['ca.crt'])).toBe(true);

  advance(600_000);
  await expect.poll(bundles).toEqual([[after['ca.crt']]]);
  expect(Object.keys(stored()).sort()).toEqual(['ca.crt', 'ca.key', 'format', 'tls.crt', 'tls.key']);
});

test('the old CA is not dropped while the new one could not be put in caBundle', async () => {
  const { api, replica, stored, advance, passes } = await cluster();
  const { served, ready } = replica();
  await ready();
  const before = stored();
  api.intercept = ({ method, path }) => method === 'PATCH' && path.startsWith(MUTATING) && 403;
  api.remove(SECRET);
  await expect.poll(() => stored()['previous-ca.crt']).toBe(before['ca.crt']);
  advance(DAY);
  await passes();
  expect([stored()['previous-ca.crt'], served]).toEqual([before['ca.crt'], [before['tls.crt']]]);
});

test('a replica whose certificate is no longer trusted moves without waiting', async () => {
  const { api, replica, configure, stored } = await cluster();
  const { served, ready } = replica();
  await ready();
  const [pair, old] = await Promise.all([signedPair([HOST]), issueAuthority(days(-1, 30))]);
  const data = { ...formatOne(pair), 'previous-ca.crt': old.cert, 'previous-until': '2999-01-01T00:00:00Z' };
  // Between two passes: one that saw the old caBundle with the new Secret would rightly keep the old CA trusted.
  let passEnded = false;
  api.intercept = ({ path }) => {
    if (passEnded && path.endsWith('/podwire')) {
      api.intercept = undefined;
      api.put(SECRETS, { metadata: { name: 'keys' }, data: mapValues(data, btoa) });
      configure();
    }
    passEnded ||= path === SECRET;
  };
  await expect.poll(() => served.at(-1)).toBe(pair.cert);
  expect(stored()['tls.crt']).toBe(pair.cert);
});

test.for([
  ['is cut short', async (pair) => ({ ...pair, cert: pair.cert.slice(0, 200) })],
  ['has expired', async ({ authority }) => ({ authority, ...(await issueServer(authority, [HOST], days(-9, -1))) })],
  [
    'is for another name',
    async ({ authority }) => ({ authority, ...(await issueServer(authority, ['a'], days(-1, 9))) }),
  ],
  ['is from another CA', async ({ authority }) => ({ ...(await signedPair([HOST])), authority })],
])('a server certificate that %s is never served, and is replaced under the same CA', async ([, damage]) => {
  const { replica, store, stored, configure } = await cluster();
  const pair = await damage(await signedPair([HOST]));
  store(formatOne(pair));
  configure({ caBundle: btoa(pair.authority.cert) });
  const { served, ready } = replica();
  await ready();
  expect([served, stored()['ca.crt']]).toEqual([[stored()['tls.crt']], pair.authority.cert]);
  expect(served).not.toContain(pair.cert);
});

test("a webhook that is called by URL gets a certificate for that URL's address", async () => {
  const { replica, configure } = await cluster();
  configure({ service: undefined, url: 'https://[::1]:8443/mutate' });
  const { served, ready } = replica();
  await ready();
  expect(new X509Certificate(served[0]).checkIP('::1')).toBe('::1');
});

test.for([
  ['a later release', { format: '2', other: 'data' }, {}, 'in format 2'],
  ['someone else', { 'tls.key': 'their only copy' }, { type: 'kubernetes.io/tls' }, 'podwire did not make it'],
])('a Secret that %s wrote is never overwritten', async ([, data, more, reason]) => {
  const { replica, store, writes } = await cluster();
  store(data, more);
  const { provider } = replica();
  await expect.poll(() => provider.whyUnready()).toContain(reason);
  expect(writes()).toEqual([]);
});

test("after a rollback, a later release's Secret is served if its keys can be read", async () => {
  const { replica, store, stored } = await cluster();
  const data = { ...formatOne(await signedPair([HOST], days(-80, 10))), format: '2' };
  store(data);
  const { served, ready } = replica();
  await ready();
  expect([served, stored()]).toEqual([[data['tls.crt']], data]);
});

test('without the API server a replica stays ready until just before its certificate expires', async () => {
  const { api, replica, advance, passes } = await cluster();
  const { provider, ready } = replica();
  await ready();
  api.intercept = () => 503;
  await passes();
  advance(90 * DAY - 120_000);
  expect(provider.whyUnready()).toBeUndefined();
  advance(90_000);
  expect(provider.whyUnready()).toBe('the certificate is about to expire: refused with 503');
  advance(DAY);
  expect(provider.whyUnready()).toContain('expired');
  api.intercept = undefined;
  await ready();
});
