import fc from 'fast-check';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { pods, runs } from '../support/generated-pods.ts';
import { api, apply, dryRun, install, namespace, pod, podsIn, runPod, until, variables } from './lab.ts';

const LONG = 600_000;

beforeAll(() => install({ config: { nodeFacts: { enabled: true, labels: { NODE_RACK: 'example.com/rack' } } } }));

async function inParallel(items, work) {
  const queue = items.values();
  const worker = async () => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: 8 }, worker));
}

test('of 2000 generated pods with generated annotations, none is refused', { timeout: LONG }, async () => {
  const shop = await namespace();
  const refused = [];
  let wired = 0;
  await inParallel(fc.sample(pods, runs(2000)), (manifest) =>
    dryRun(shop, manifest).then(
      ({ spec }) => (wired += Number(spec.containers.some(({ env }) => env?.some(({ name }) => name === 'NODE_NAME')))),
      ({ message }) => refused.push({ message, manifest: JSON.stringify(manifest) }),
    ),
  );
  expect(refused.slice(0, 3)).toEqual([]);
  // The others opt out, skip their containers or choose other variables.
  expect(wired).toBeGreaterThan(1000);
});

test('a Deployment that is scaled to 1000 at once has every pod wired', { timeout: LONG }, async () => {
  const shop = await namespace();
  const labels = { app: 'many' };
  const template = {
    metadata: { labels },
    spec: { ...pod().spec, restartPolicy: 'Always', nodeSelector: { no: 'node' } },
  };
  await apply({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { namespace: shop, name: 'many' },
    spec: { replicas: 1000, selector: { matchLabels: labels }, template },
  });
  const deployment = `/apis/apps/v1/namespaces/${shop}/deployments/many`;
  onTestFinished(async () => {
    await api.delete(deployment);
    await api.delete(`/apis/apps/v1/namespaces/${shop}/replicasets`);
    await api.delete(`/api/v1/namespaces/${shop}/pods`, { timeoutMs: LONG });
  }, LONG);
  await until('1000 pods', async () => (await api.get(deployment)).status.replicas === 1000, LONG);

  const wired = (await podsIn(shop)).filter(
    ({ spec }) => spec.containers[0].env.length === 3 && !spec.enableServiceLinks && spec.dnsConfig,
  );
  expect(wired).toHaveLength(1000);
  const events = await api.get(`/api/v1/namespaces/${shop}/events`, {
    query: { fieldSelector: 'reason=FailedCreate' },
  });
  expect(events.items).toEqual([]);
});

test('beside 6000 Services a pod starts with podwire, and not without', { timeout: LONG }, async () => {
  const crowded = await namespace();
  const path = `/api/v1/namespaces/${crowded}/services`;
  const names = Array.from({ length: 6000 }, (_, index) => `service-of-a-big-team-${index}`);
  const labels = { 'service.kubernetes.io/service-proxy-name': 'none' };
  onTestFinished(() => inParallel(names, (name) => api.delete(`${path}/${name}`)), LONG);
  await inParallel(names, (name) => api.create(path, { metadata: { name, labels }, spec: { ports: [{ port: 80 }] } }));

  const plain = await runPod(crowded, pod('true', { metadata: { labels: { 'podwire.io/inject': 'disabled' } } }));
  expect(plain.pod.status.phase).toBe('Failed');
  expect(plain.output + JSON.stringify(plain.pod.status)).toContain('argument list too long');

  const wired = await runPod(crowded);
  expect(variables(wired.output)).toMatchObject({ KUBERNETES_SERVICE_HOST: '10.213.64.1', NODE_NAME: 'lab-node' });
  expect(wired.output).not.toContain('BIG_TEAM');
});
