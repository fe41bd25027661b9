import { expect, onTestFinished, test } from 'vitest';
import { elect } from '../../src/kube/lease.ts';
import { fakeApi } from '../support/fake-api.ts';
import { recordingLog } from '../support/log.ts';

const LEASES = '/apis/coordination.k8s.io/v1/namespaces/default/leases';
/** Nothing runs out by itself, however busy the machine. */
const PATIENT = { durationMs: 600_000, renewWithinMs: 400_000, retryMs: 20 };

function candidate(api, identity, timing = PATIENT) {
  const terms = [];
  const { log, lines } = recordingLog();
  const election = elect(api.client, { name: 'writer', identity, lead: (term) => terms.push(term), log, timing });
  onTestFinished(() => election.stop());
  return { election, terms, lines, leading: () => terms.some((term) => !term.aborted) };
}

const holder = (api) => api.get(`${LEASES}/writer`)?.spec?.holderIdentity;
const heldBy = (holderIdentity, spec = {}) => ({
  metadata: { name: 'writer' },
  spec: { holderIdentity, leaseDurationSeconds: 600, ...spec },
});

test('of several that start together one leads, and hands over when it stops', async () => {
  const api = await fakeApi();
  const all = ['a', 'b', 'c'].map((identity) => candidate(api, identity));
  await expect.poll(() => api.requests.length).toBeGreaterThan(40);
  await expect.poll(() => all.flatMap(({ terms }) => terms)).toHaveLength(1);
  await all.find(({ leading }) => leading()).election.stop();
  await expect.poll(() => all.flatMap(({ terms }) => terms)).toHaveLength(2);
  expect(all.filter(({ leading }) => leading())).toHaveLength(1);
  expect(api.get(`${LEASES}/writer`).spec.leaseTransitions).toBe(2);
});

test("a silent holder is replaced after the Lease's duration, whatever its clock said", async () => {
  const api = await fakeApi();
  api.put(LEASES, heldBy('dead', { leaseDurationSeconds: 1, renewTime: '2999-01-01T00:00:00.000000Z' }));
  const started = performance.now();
  const { leading } = candidate(api, 'a');
  await expect.poll(leading).toBe(true);
  expect(performance.now() - started).toBeGreaterThanOrEqual(1000);
});

test('a holder whose clock is behind is not replaced, and the one that waits is ready', async () => {
  const api = await fakeApi();
  api.put(LEASES, heldBy('other', { renewTime: '2001-01-01T00:00:00.000000Z' }));
  const { election, terms } = candidate(api, 'a');
  await expect.poll(() => api.requests.length).toBeGreaterThan(5);
  await election.stop();
  expect([terms, election.unreadyReason, holder(api)]).toEqual([[], undefined, 'other']);
});

test('a holder that hears nothing from the API server stands down, and leads again later', async () => {
  const api = await fakeApi();
  const { leading, terms } = candidate(api, 'a', { ...PATIENT, renewWithinMs: 2000 });
  await expect.poll(leading).toBe(true);
  api.intercept = () => true;
  await expect.poll(leading).toBe(false);
  api.intercept = undefined;
  await expect.poll(leading).toBe(true);
  expect(terms.length).toBeGreaterThan(1);
});

test('a holder stands down as soon as it sees the Lease in other hands', async () => {
  const api = await fakeApi();
  const { leading } = candidate(api, 'a');
  await expect.poll(leading).toBe(true);
  api.put(LEASES, heldBy('other'));
  await expect.poll(leading).toBe(false);
  expect(holder(api)).toBe('other');
});

test('a missing right is named, once', async () => {
  const api = await fakeApi();
  api.intercept = () => 403;
  const { election, lines } = candidate(api, 'a');
  await expect.poll(() => api.requests.length).toBeGreaterThan(3);
  expect([election.unreadyReason, lines.length]).toEqual(['cannot use the Lease default/writer: refused with 403', 1]);
});
