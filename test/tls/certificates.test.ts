import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { InputError } from '../../src/base/errors.ts';
import { startCertificates } from '../../src/tls/certificates.ts';
import { serveFiles } from '../../src/tls/files.ts';
import { DAY, days, signedPair } from '../support/authority.ts';
import { recordingLog } from '../support/log.ts';
import { folderWith } from '../support/program.ts';

const newPair = (validity = days(-1, 30)) => signedPair(['localhost'], validity);

async function serving({ cert, key }, now = Date.now) {
  const folder = folderWith({ 'tls.crt': cert, 'tls.key': key });
  const flags = { tlsCert: join(folder, 'tls.crt'), tlsKey: join(folder, 'tls.key') };
  const served = [];
  const { log, lines } = recordingLog();
  const onPair = (pair) => served.push(pair.cert);
  const provider = serveFiles(flags.tlsCert, flags.tlsKey, { log, onPair, now, intervalMs: 5 });
  onTestFinished(() => provider.stop());
  function replace(pair) {
    writeFileSync(flags.tlsCert, pair.cert);
    writeFileSync(flags.tlsKey, pair.key);
  }
  return { provider, served, replace, reasons: () => lines.map(({ error }) => error).join() };
}

test('a bad pair leaves the last good one in use, and the next good one is taken', async () => {
  const [first, second, expired] = await Promise.all([newPair(), newPair(), newPair(days(-9, -1))]);
  const { provider, served, replace, reasons } = await serving(first);
  replace({ cert: second.cert, key: first.key });
  await expect.poll(reasons).toContain('the key does not belong to the certificate');
  replace(expired);
  await expect.poll(reasons).toContain('the certificate expired');
  expect([served, provider.whyUnready()]).toEqual([[first.cert], undefined]);
  replace(second);
  await expect.poll(() => served).toEqual([first.cert, second.cert]);
});

test.for([
  ["the issuer's clock is ahead", days(5, 60), 0, 6],
  ["this machine's clock was ahead", days(-1, 9), 20, 0],
])('a pair that is not valid because %s is taken once it is', async ([, validity, before, after]) => {
  let offset = before;
  const { served, replace, provider, reasons } = await serving(await newPair(), () => Date.now() + offset * DAY);
  const next = await newPair(validity);
  replace(next);
  await expect.poll(reasons).toMatch(/is not valid until|expired at/);
  expect(served).toHaveLength(1);
  offset = after;
  await expect.poll(() => served.at(-1)).toBe(next.cert);
  expect(provider.whyUnready()).toBeUndefined();
});

test('with an expired certificate a replica starts, and is not ready until it is replaced', async () => {
  const { provider, replace } = await serving(await newPair(days(-9, -1)));
  expect(provider.whyUnready()).toContain('the certificate expired at');
  replace(await newPair());
  await expect.poll(() => provider.whyUnready()).toBeUndefined();
});

test('a certificate with its chain is served whole', async () => {
  const { authority, cert, key } = await newPair();
  expect((await serving({ cert: cert + authority.cert, key })).served).toEqual([cert + authority.cert]);
});

test('files that are swapped or empty stop the start, and the message holds no key', async () => {
  const { cert, key } = await newPair();
  await expect(serving({ cert: key, key: cert })).rejects.toThrow(/tls\.key: the certificate is not in PEM$/);
  await expect(serving({ cert, key: '' })).rejects.toThrow('the key is not an unencrypted private key');
});

test.for([
  [{}, 'give either both --tls-cert and --tls-key, or --tls-secret'],
  [{ tlsCert: 'a' }, 'give either both'],
  [{ tlsCert: 'a', tlsKey: 'b', tlsSecret: 'c' }, 'give either both'],
  [{ tlsCert: 'no-such.crt', tlsKey: 'b' }, 'cannot use --tls-cert no-such.crt'],
  [{ tlsSecret: 'ns/name' }, '--tls-secret: "ns/name" is not an object\'s name'],
  [{ tlsSecret: 'a', webhookConfiguration: 'a,b' }, '--webhook-configuration: "a,b"'],
  [{ tlsSecret: 'a', kubeconfig: 'no-such-file' }, 'cannot read the kubeconfig no-such-file'],
])('the flags %j are refused', async ([flags, message]) => {
  const error = await startCertificates(flags, { ...recordingLog(), onPair() {} }).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(message);
});
