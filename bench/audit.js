// Peak memory and time of `podwire audit -A` over many unwired pods, served in pages from loopback.
// Usage: node bench/audit.js [PODS]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

const count = Number(process.argv[2] ?? 50_000);
const NAMESPACES = 500;
const root = join(import.meta.dirname, '..');

// A pod of four containers, as a real API server sent it.
const sample = JSON.parse(readFileSync(join(import.meta.dirname, 'large.review.json'), 'utf8')).request.object;
const owned = (kind, name) => [{ apiVersion: 'apps/v1', kind, name, controller: true }];
let podsEach = 0;

const lists = {
  namespaces: () => [
    NAMESPACES,
    (index) => ({ metadata: { name: `team-${index}`, labels: { 'podwire.io/inject': 'enabled' } } }),
  ],
  pods: () => [
    count,
    (index) => {
      const workload = Math.floor(index / podsEach);
      const identity = { name: `web-${workload}-5d8f7c9b6-${index}`, namespace: `team-${workload % NAMESPACES}` };
      const ownerReferences = owned('ReplicaSet', `web-${workload}-5d8f7c9b6`);
      return { ...sample, metadata: { ...sample.metadata, ...identity, ownerReferences } };
    },
  ],
  replicasets: () => [
    Math.ceil(count / podsEach),
    (index) => ({
      metadata: {
        name: `web-${index}-5d8f7c9b6`,
        namespace: `team-${index % NAMESPACES}`,
        ownerReferences: owned('Deployment', `web-${index}`),
      },
    }),
  ],
};

const server = createServer((request, response) => {
  const { pathname, searchParams } = new URL(request.url, 'http://localhost');
  const [total, item] = lists[pathname.split('/').at(-1)]?.() ?? [0];
  const start = Number(searchParams.get('continue'));
  const end = Math.min(total, start + Number(searchParams.get('limit')));
  const items = Array.from({ length: end - start }, (_, index) => item(start + index));
  response.end(JSON.stringify({ metadata: { continue: end < total ? String(end) : undefined }, items }));
});

const REPORT_PEAK = 'data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))';

async function measure(kubeconfig) {
  const start = performance.now();
  const args = ['--import', REPORT_PEAK, 'dist/main.js', 'audit', '-A', '-o', 'json', '--kubeconfig', kubeconfig];
  const child = spawn(process.execPath, args, { cwd: root });
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr)]);
  const seconds = (performance.now() - start) / 1000;
  if (!stdout) throw new Error(stderr);
  const { pods, workloads } = JSON.parse(stdout);
  if (pods.affected !== count) throw new Error(`audit listed ${pods.affected} of ${count} pods`);
  return `${workloads.length} workloads: ${seconds.toFixed(1)} s, peak ${Math.round(Number(stderr) / 1024)} MiB`;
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
  for (podsEach of [10, 1]) console.log(await measure(kubeconfig));
} finally {
  server.close().closeAllConnections();
  rmSync(folder, { recursive: true });
}
