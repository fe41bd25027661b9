import { X509Certificate } from 'node:crypto';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { developmentPair } from '../../src/tls/development.ts';
import { folderWith } from '../support/program.ts';

test('the development certificate names loopback, and only its owner can read the key', async () => {
  const folder = folderWith({ 'tls.key': 'left over' });
  const { certFile, keyFile } = await developmentPair(folder);
  const certificate = new X509Certificate(readFileSync(certFile));
  expect([certificate.checkHost('localhost'), certificate.checkIP('127.0.0.1'), certificate.checkIP('::1')]).toEqual([
    'localhost',
    '127.0.0.1',
    '::1',
  ]);
  expect(statSync(keyFile).mode & 0o777).toBe(0o600);
  expect(readdirSync(folder).sort()).toEqual(['ca.crt', 'tls.crt', 'tls.key']);
});

test('a good development certificate is kept, and a broken one is replaced', async () => {
  const folder = folderWith();
  const { certFile, caFile } = await developmentPair(folder);
  const first = readFileSync(certFile, 'utf8');
  await developmentPair(folder);
  expect(readFileSync(certFile, 'utf8')).toBe(first);
  writeFileSync(caFile, 'broken');
  await developmentPair(folder);
  expect(readFileSync(certFile, 'utf8')).not.toBe(first);
});
