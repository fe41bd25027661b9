// `node bench/soak.js [MINUTES]`: full load on loopback with look-ups on, while the configuration, the certificate and
// ConfigMaps keep changing. Ends with an error if a review or a look-up fails, a change is not loaded, or memory grows.
import { readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { developmentPair } from '../dist/development.js';
import { stubCluster } from './support/cluster.js';
import { load, reviewFile } from './support/load.js';
import { changingConfigMaps, countLookups, namespaces, rollOut } from './support/lookups.js';
import { MACHINE, scratch, startPodwire } from './support/servers.js';

const MINUTES = Number(process.argv[2] ?? 10);
const ROUNDS_A_MINUTE = 12;
/** Of resident memory, from the highest in the first third of the run to the highest after it. */
const MAX_GROWTH = 1.05;

/** With these in each ConfigMap the cache is full within the first minute, so that what grows later is a leak. */
const VARIABLES = Object.fromEntries(Array.from({ length: 50 }, (_, index) => [`SETTING_${index}`, `value-${index}`]));

// Not the pair of the stand-in for the API server, which must stay trusted.
const certificates = join(scratch, 'serving');
const files = await developmentPair(certificates);
const config = join(scratch, 'config.yaml');
writeFileSync(config, '');
const flags = await stubCluster({ '/api/v1/namespaces': namespaces(100) }, (path) =>
  changingConfigMaps(path, VARIABLES),
);
const kubeconfig = flags[flags.indexOf('--kubeconfig') + 1];
const server = await startPodwire([
  '--tls-cert',
  files.certFile,
  '--tls-key',
  files.keyFile,
  '--config',
  config,
  '--lookups',
  '--kubeconfig',
  kubeconfig,
]);

const rows = [];
const total = { reviews: 0, reloads: 0 };
for (let round = 1; round <= MINUTES * ROUNDS_A_MINUTE; round++) {
  truncateSync(server.logFile);
  writeFileSync(`${config}.new`, `dns: { ndots: ${(round % 4) + 1}, searches: [round-${round}.example] }`);
  renameSync(`${config}.new`, config);
  rmSync(files.certFile);
  await developmentPair(certificates);

  const seconds = 60 / ROUNDS_A_MINUTE;
  const [{ requests }] = await Promise.all([
    load(server, reviewFile(round % 2 ? 'small' : 'large'), seconds),
    rollOut(server, seconds),
  ]);
  total.reviews += requests;
  const log = readFileSync(server.logFile, 'utf8');
  for (const message of ['configuration loaded', 'serving a new certificate']) {
    if (!log.includes(message)) throw new Error(`round ${round} did not log "${message}"`);
    total.reloads++;
  }
  if (round % ROUNDS_A_MINUTE === 0) {
    const gets = await countLookups(server, 'found');
    rows.push({ minute: round / ROUNDS_A_MINUTE, ...total, gets, 'resident MiB': Math.round(server.residentMiB()) });
  }
}
const [unread, late] = [await countLookups(server), await countLookups(server, 'timeout')];
await server.stop();
console.log(MACHINE);
console.table(rows);
if (unread > 0) throw new Error(`${unread} look-ups failed, ${late} of them by a timeout`);
const resident = rows.map((row) => row['resident MiB']);
const [early, highest] = [Math.max(...resident.slice(0, Math.ceil(rows.length / 3))), Math.max(...resident)];
if (highest > early * MAX_GROWTH) throw new Error(`resident memory grew from ${early} to ${highest} MiB`);
