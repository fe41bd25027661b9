import { expect, test } from 'vitest';
import { validityOf } from '../../src/tls/pair.ts';
import { DAY } from '../support/authority.ts';
import { cluster, SECRET } from './cluster.ts';

const HOUR = DAY / 24;
const SKEWS = [61 * DAY, 3000 * DAY, -2 * HOUR, -100 * DAY];

test.for(SKEWS)(
  'a replica whose clock is off by %d ms serves what the others do, writes nothing, and warns',
  async (skewMs) => {
    const { replica, writes, passes, lines } = await cluster();
    const right = replica();
    await right.ready();
    const written = writes().length;
    const wrong = replica({}, { skewMs });
    await wrong.ready();
    await passes();
    expect([wrong.served, writes().length]).toEqual([right.served, written]);
    const warnings = lines.filter(({ level }) => level === 'warn');
    expect(warnings).toMatchObject([{ skewSeconds: expect.closeTo(skewMs / 1000, -1) }]);
  },
);

test.for(SKEWS)("a replica whose clock is off by %d ms changes the CA on the API server's time", async (skewMs) => {
  const { api, replica, stored, bundles, passes, advance } = await cluster();
  const { served, ready } = replica({}, { skewMs });
  await ready();
  const before = stored();
  expect(validityOf(served[0]).from).toBeCloseTo(api.now() - HOUR, -4);

  api.remove(SECRET);
  await expect.poll(() => advance(1000) && served).toHaveLength(2);
  advance(60_000);
  await passes();
  expect(bundles()).toEqual([[stored()['ca.crt'], before['ca.crt']]]);
  advance(600_000);
  await expect.poll(bundles).toEqual([[stored()['ca.crt']]]);
});

test('after a jump of every clock, an expired certificate is replaced without waiting for the next pass', async () => {
  const { api, replica, jump, lines } = await cluster();
  // The watches get no answer, so that only the jump can start a second pass.
  api.intercept = ({ query }) => 'fieldSelector' in query;
  const { served, ready } = replica({ resyncMs: HOUR, propagationMs: HOUR });
  await ready();
  const now = jump(100 * DAY);
  await expect.poll(() => served).toHaveLength(2);
  expect(validityOf(served[1]).to).toBeCloseTo(now + 90 * DAY, -4);
  expect(lines.filter(({ level }) => level === 'warn')).toEqual([]);
});

test('a jump of its own clock does not make a replica unready, even without the API server', async () => {
  const { provider, ready, state } = (await cluster()).replica();
  await ready();
  Object.assign(state, { cutOff: true, skewMs: 100 * DAY });
  expect(provider.whyUnready()).toBeUndefined();
});
