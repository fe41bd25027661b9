// `podwire preview` over many workloads, beside a program that only parses and prints them with `yaml`.
// Usage: node bench/preview.js [WORKLOADS] [ROUNDS] [--config-maps]
// With --config-maps each workload uses a ConfigMap and a Secret of its own, which come after it.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { median } from './support/timing.js';

const { values, positionals } = parseArgs({ options: { 'config-maps': { type: 'boolean' } }, allowPositionals: true });
const [count = 10_000, rounds = 7] = positionals.map(Number);
const root = join(import.meta.dirname, '..');

const workload = (index) => `# Source: shop/templates/web.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web-${index}
  namespace: team-${index % 100}
spec:
  replicas: 2
  selector:
    matchLabels:
      app: web-${index}
  template:
    metadata:
      labels:
        app: web-${index}
      annotations:
        service.podwire.io/80-name: web-${index}
    spec:
      containers:
        - name: app
          image: example.com/web:1.${index}
          args: ["--listen", ":80"]
          ports:
            - containerPort: 80
          env:
            - name: DATABASE_URL # one in ten has a short name, and so a warning
              value: postgres://db.data.svc${index % 10 ? '.cluster.local' : ''}:5432/shop
          resources:
            requests:
              cpu: 100m
              memory: 64Mi
        - name: metrics
          image: example.com/exporter:2
`;

const withData = (index) => `${workload(index)}          envFrom:
            - configMapRef: { name: web-${index} }
            - secretRef: { name: web-${index} }
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: web-${index}
  namespace: team-${index % 100}
data:
  LOG_LEVEL: info
  SETTINGS: |
${Array.from({ length: 10 }, (_, line) => `    route_${line}: https://h${index}-${line}.example.com/v1\n`).join('')}---
apiVersion: v1
kind: Secret
metadata:
  name: web-${index}
  namespace: team-${index % 100}
data:
  CACHE_URL: ${btoa(`redis://user:${index}@cache.example.com:6379`)}
`;

// One document at a time: keeping all of them, as parseAllDocuments does, is slower.
const FLOOR = `
  import { readFileSync, writeFileSync } from 'node:fs';
  import { Composer, Parser } from 'yaml';
  const printed = [];
  for (const document of new Composer().compose(new Parser().parse(readFileSync(process.argv[1], 'utf8')))) {
    printed.push(String(document));
  }
  writeFileSync(1, printed.join(''));`;

function seconds(args) {
  const start = performance.now();
  const { status } = spawnSync(process.execPath, args, { cwd: root, stdio: 'ignore' });
  if (status !== 0) throw new Error(`a run ended with status ${status}`);
  return (performance.now() - start) / 1000;
}

await import('../scripts/build.js');
const folder = mkdtempSync(join(tmpdir(), 'podwire-bench-'));
try {
  const file = join(folder, 'workloads.yaml');
  const documents = values['config-maps'] ? withData : workload;
  writeFileSync(file, Array.from({ length: count }, (_, index) => documents(index)).join('---\n'));
  const programs = [
    ['parse and print', ['--input-type=module', '-e', FLOOR, file]],
    ...['yaml', 'json', 'diff'].map((form) => [`preview -o ${form}`, ['dist/main.js', 'preview', '-o', form, file]]),
  ];
  const times = Array.from({ length: rounds }, () => programs.map(([, args]) => seconds(args)));

  console.log(`${count} Deployments, ${(statSync(file).size / 2 ** 20).toFixed(1)} MiB; median of ${rounds} rounds`);
  for (const [index, [name]] of programs.entries()) {
    const ratios = times.map((round) => round[index] / round[0]);
    const [time, ratio, least, most] = [
      median(times.map((round) => round[index])),
      median(ratios),
      Math.min(...ratios),
      Math.max(...ratios),
    ].map((value) => value.toFixed(2));
    console.log(`${name.padEnd(16)} ${time} s  ${ratio} times (${least} to ${most})`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
