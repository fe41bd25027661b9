// `node bench/soak.js [MINUTES]`: full load on loopback, while the configuration and the certificate keep changing.
// Ends with an error if a review fails or a change is not taken up.
import { readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { developmentPair } from '../dist/development.js';
import { load, reviewFile } from './support/load.js';
import { files, MACHINE, scratch, startPodwire, TLS_FILES } from './support/servers.js';

const MINUTES = Number(process.argv[2] ?? 10);
const ROUNDS_A_MINUTE = 12;

const config = join(scratch, 'config.yaml');
writeFileSync(config, '');
const server = await startPodwire([...TLS_FILES, '--config', config]);

const rows = [];
const total = { reviews: 0, reloads: 0 };
for (let round = 1; round <= MINUTES * ROUNDS_A_MINUTE; round++) {
  truncateSync(server.logFile);
  writeFileSync(`${config}.new`, `dns: { ndots: ${(round % 4) + 1}, searches: [round-${round}.example] }`);
  renameSync(`${config}.new`, config);
  rmSync(files.certFile);
  await developmentPair(scratch);

  total.reviews += (await load(server, reviewFile(round % 2 ? 'small' : 'large'), 60 / ROUNDS_A_MINUTE)).requests;
  const log = readFileSync(server.logFile, 'utf8');
  for (const message of ['configuration loaded', 'serving a new certificate']) {
    if (!log.includes(message)) throw new Error(`round ${round} did not log "${message}"`);
    total.reloads++;
  }
  if (round % ROUNDS_A_MINUTE === 0) {
    rows.push({ minute: round / ROUNDS_A_MINUTE, ...total, 'resident MiB': Math.round(server.residentMiB()) });
  }
}
await server.stop();
console.log(MACHINE);
console.table(rows);
