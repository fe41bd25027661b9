// What ten times the input costs, through the server. The second half is text that is made to be hard to scan.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from './support/load.js';
import { MACHINE, scratch, startPodwire, TLS_FILES } from './support/servers.js';
import { median } from './support/timing.js';

const times = (count, item) => Array.from({ length: count }, (_, index) => item(index));
const pod = (container, annotations = {}) => ({
  metadata: { annotations },
  spec: { containers: [{ name: 'app', ...container }] },
});
const text = (piece) => (scale) =>
  pod({ args: [`${piece.repeat((10_000 * scale) / piece.length)} a.svc $A_SERVICE_`] });

const SHAPES = {
  containers: (scale) => ({
    spec: { containers: times(20 * scale, (i) => ({ name: `c${i}`, env: [{ name: 'A', value: 'a' }] })) },
  }),
  variables: (scale) =>
    pod({ env: times(200 * scale, (i) => ({ name: `V${i}`, value: `http://web-${i}.shop.svc/$(V${i - 1})` })) }),
  'service annotations': (scale) =>
    pod({}, Object.fromEntries(times(100 * scale, (i) => [`service.podwire.io/k${i}`, 'v']))),
  'a list of bad items': (scale) => pod({}, { 'podwire.io/env': times(500 * scale, (i) => `X${i}`).join() }),
  'text: a script': text('curl -s http://web.shop.svc:80/$PATH_PART && sleep 1; '),
  'text: a.a.a.': text('a.'),
  'text: $($($(': text('$('),
  'text: $A$A$A': text('$A'),
  'text: :a.svc:a.svc': text(':a.svc'),
  'text: $A_PORT_1_': text('$A_PORT_1_'),
};

const server = await startPodwire(TLS_FILES);
const rows = {};
for (const [name, shape] of Object.entries(SHAPES)) {
  const files = [1, 10].map((scale) => {
    const request = { uid: 'u', kind: { kind: 'Pod' }, operation: 'CREATE', namespace: 'shop', object: shape(scale) };
    const file = join(scratch, `${scale}.json`);
    writeFileSync(file, JSON.stringify({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request }));
    return file;
  });
  const rounds = [];
  for (let round = 0; round < 3; round++)
    rounds.push([(await load(server, files[0], 1)).cpu, (await load(server, files[1], 1)).cpu]);
  const [once, tenfold] = [0, 1].map((side) => Math.round(median(rounds.map((pair) => pair[side]))));
  rows[name] = { 'CPU, µs': once, 'ten times the input': tenfold, ratio: Number((tenfold / once).toFixed(1)) };
}
await server.stop();
console.log(MACHINE);
console.table(rows);
