// Time and peak memory of `podwire audit -A` over many unwired pods, served in pages from loopback. First in
// Deployments of ten pods and two ConfigMaps each, then as bare Pods, where every pod is judged alone.
// Usage: node bench/audit.js [PODS] [--release]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import { buildRelease, NO_HISTORY } from '../test/release/build.js';

const { values, positionals } = parseArgs({ options: { release: { type: 'boolean' } }, allowPositionals: true });
const count = Number(positionals[0] ?? 50_000);
const NAMESPACES = 500;
const PODS_EACH = 10;
const root = join(import.meta.dirname, '..');
const release = values.release && buildRelease();
if (values.release && !release) throw new Error(NO_HISTORY);

// A pod of four containers, as a real API server sent it.
const sample = JSON.parse(readFileSync(join(import.meta.dirname, 'large.review.json'), 'utf8')).request.object;
const SETTINGS = Object.fromEntries(
  Array.from({ length: 40 }, (_, index) => [`SETTING_${index}`, `https://service-${index}.example.com/api/v1`]),
);
let isBare = false;
let reads = new Map();

const owned = (kind, name) => [{ apiVersion: 'apps/v1', kind, name, controller: true }];
const inWorkload = (workload, suffix = '') => ({
  name: `web-${workload}${suffix}`,
  namespace: `team-${workload % NAMESPACES}`,
});

function specOf(workload) {
  const [first, ...others] = sample.spec.containers;
  const envFrom = ['a', 'b'].map((suffix) => ({ configMapRef: { name: `web-${workload}-${suffix}` } }));
  return { ...sample.spec, containers: [{ ...first, envFrom }, ...others] };
}

function controller(workload, metadata) {
  const { labels, annotations } = sample.metadata;
  // A controller's managedFields are about as large as its pod's.
  const { managedFields } = sample.metadata;
  const template = { metadata: { labels, annotations }, spec: specOf(workload) };
  return { metadata: { ...metadata, managedFields }, spec: { replicas: PODS_EACH, template } };
}

const controllers = () => (isBare ? 0 : Math.ceil(count / PODS_EACH));
const lists = {
  namespaces: [
    () => NAMESPACES,
    (index) => ({ metadata: { name: `team-${index}`, labels: { 'podwire.io/inject': 'enabled' } } }),
  ],
  deployments: [controllers, (index) => controller(index, inWorkload(index))],
  replicasets: [
    controllers,
    (index) =>
      controller(index, { ...inWorkload(index, '-5d8f7c9b6'), ownerReferences: owned('Deployment', `web-${index}`) }),
  ],
  pods: [
    () => count,
    (index) => {
      const workload = Math.floor(index / PODS_EACH);
      const ownerReferences = isBare ? [] : owned('ReplicaSet', `web-${workload}-5d8f7c9b6`);
      const metadata = { ...sample.metadata, ...inWorkload(workload, `-5d8f7c9b6-${index}`), ownerReferences };
      return { ...sample, metadata, spec: specOf(workload) };
    },
  ],
};

function answer({ pathname, searchParams }, { accept }) {
  if (/\/configmaps\/web-/.test(pathname)) {
    reads.set(pathname, (reads.get(pathname) ?? 0) + 1);
    return { data: SETTINGS };
  }
  const [size, item] = (!searchParams.has('labelSelector') && lists[pathname.split('/').at(-1)]) || [() => 0];
  const start = Number(searchParams.get('continue'));
  const end = Math.min(size(), start + Number(searchParams.get('limit')));
  const whole = Array.from({ length: end - start }, (_, index) => item(start + index));
  const items = accept.includes('PartialObjectMetadata') ? whole.map(({ metadata }) => ({ metadata })) : whole;
  return { metadata: { continue: end < size() ? String(end) : undefined }, items };
}

const server = createServer((request, response) => {
  response.end(JSON.stringify(answer(new URL(request.url, 'http://localhost'), request.headers)));
});

// Not maxRSS, which starts at the size of the parent.
const REPORT_USAGE = `data:text/javascript,${encodeURIComponent(`
  import { readFileSync } from 'node:fs';
  process.on('exit', () => {
    const peakKiB = Number(/VmHWM:\\s*(\\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]);
    console.error(JSON.stringify({ ...process.resourceUsage(), peakKiB }));
  });`)}`;

async function measure(folder, kubeconfig) {
  reads = new Map();
  const start = performance.now();
  const args = ['--import', REPORT_USAGE, 'dist/main.js', 'audit', '-A', '-o', 'json', '--kubeconfig', kubeconfig];
  const child = spawn(process.execPath, args, { cwd: folder });
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr)]);
  const seconds = (performance.now() - start) / 1000;
  if (!stdout) throw new Error(stderr);
  const { pods, workloads } = JSON.parse(stdout);
  if (pods.affected !== count) throw new Error(`audit listed ${pods.affected} of ${count} pods`);
  if ([...reads.values()].some((times) => times > 1)) throw new Error('a ConfigMap was read twice');
  const { peakKiB, userCPUTime, systemCPUTime } = JSON.parse(stderr);
  const cpu = (userCPUTime + systemCPUTime) / 1e6;
  return `${workloads.length} workloads, ${reads.size} ConfigMaps read: ${seconds.toFixed(1)} s, ${cpu.toFixed(1)} s of CPU, peak ${Math.round(peakKiB / 1024)} MiB`;
}

await import('../scripts/build.js');
await once(server.listen(0, '127.0.0.1'), 'listening');
const folder = mkdtempSync(join(tmpdir(), 'podwire-bench-'));
try {
  const kubeconfig = join(folder, 'config');
  const cluster = { server: `http://127.0.0.1:${server.address().port}` };
  const contexts = [{ name: 'bench', context: { cluster: 'bench' } }];
  writeFileSync(
    kubeconfig,
    JSON.stringify({ 'current-context': 'bench', clusters: [{ name: 'bench', cluster }], contexts }),
  );
  console.log(`${count} pods of ${(JSON.stringify(sample).length / 1000).toFixed(0)} kB`);
  for (isBare of [false, true]) {
    console.log(`today:   ${await measure(root, kubeconfig)}`);
    if (release) console.log(`release: ${await measure(release, kubeconfig)}`);
  }
} finally {
  server.close().closeAllConnections();
  rmSync(folder, { recursive: true });
}
