// Peak memory under the worst requests that the limits allow, with the heap limit that the chart gives by default.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import tls from 'node:tls';
import { reviewFile } from './support/load.js';
import { files, MACHINE, NODE_OPTIONS, startPodwire, TLS_FILES } from './support/servers.js';

const MiB = 1024 * 1024;
const ca = readFileSync(files.caFile);
const small = readFileSync(reviewFile('small'), 'utf8');

const withField = (json) => Buffer.from(small.replace('"image":', () => `${json},"image":`));
const repeated = (count, item) => Array.from({ length: count }, (_, index) => item(index)).join();
const largest = withField(`"args":["€ a.b.svc ${'\\u003c'.repeat(3 * MiB)}"]`);

async function post({ url }, body) {
  const request = https.request(`${url}/mutate`, {
    method: 'POST',
    ca,
    headers: { 'content-type': 'application/json' },
  });
  const [response] = await once(request.on('error', () => {}).end(body), 'response');
  await once(response.resume(), 'end');
  return response.statusCode;
}

const atOnce = (count, body) => async (server) => {
  const statuses = [];
  for (let round = 0; round < 5; round++)
    statuses.push(...(await Promise.all(Array.from({ length: count }, () => post(server, body)))));
  return statuses;
};

const CASES = {
  'a review of 18 MiB': atOnce(1, largest),
  '20 of those at once': atOnce(20, largest),
  '3 MiB of short names': atOnce(2, withField(`"args":["${'a.svc '.repeat(MiB / 2)}"]`)),
  '20 MiB of short names': atOnce(2, withField(`"args":["${'a.svc '.repeat(3.3 * MiB)}"]`)),
  '100,000 containers': atOnce(
    2,
    Buffer.from(small.replace('"containers":[', () => `"containers":[${repeated(1e5, (i) => `{"name":"c${i}"}`)},`)),
  ),
  'a million keys': atOnce(2, withField(`"other":{${repeated(999_000, (i) => `"k${i}":0`)}}`)),
  async '3000 idle connections'(server) {
    for (let count = 0; count < 3000; count++) {
      await once(
        tls
          .connect({ host: '127.0.0.1', port: new URL(server.url).port, ca })
          .on('error', () => {})
          .unref(),
        'secureConnect',
      );
    }
    return [];
  },
};

const rows = {};
for (const [name, send] of Object.entries(CASES)) {
  const server = await startPodwire(TLS_FILES);
  const statuses = await send(server);
  const counts = [...new Set(statuses)].map(
    (status) => `${statuses.filter((one) => one === status).length} × ${status}`,
  );
  rows[name] = {
    answers: counts.join(', '),
    'a small review after': await post(server, small),
    'peak MiB': Math.round(server.peakMiB()),
  };
  await server.stop();
}
console.log(`${MACHINE}; ${NODE_OPTIONS}`);
console.table(rows);
