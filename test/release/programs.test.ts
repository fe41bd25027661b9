// Both programs are given the same input, and today's must print all that the release printed.
import { expect, test } from 'vitest';
import { aNamespace, aPod, aService } from '../registrar/objects.ts';
import { fakeCloudMap } from '../registrar/registries/cloudmap/fake.ts';
import { consulAt } from '../registrar/registries/consul/consul.ts';
import { fakeConsul } from '../registrar/registries/consul/fake.ts';
import { fakeApi } from '../support/fake-api.ts';
import { installedCluster } from '../support/fake-cluster.ts';
import { patchOf, podWith, reviewOf } from '../support/mutation.ts';
import { folderWith, podwire, start } from '../support/program.ts';
import { clientOf, pair } from '../support/webhook.ts';
import { ADDED_WITH_TOKEN, CORRECTIONS } from './corrections.ts';
import { CASES, fieldsOf, fromBoth, lost, RELEASED_MAIN } from './release.ts';

const UNCORRECTED = CASES.filter(({ name }) => !CORRECTIONS.some(({ cases }) => cases.includes(name)));

test.each(['yaml', 'json', 'patch', 'diff'])('preview -o %s prints the same, and exits alike', async (output) => {
  const args = ['preview', '--strict', '-n', 'shop', '-o', output, ...UNCORRECTED.map(({ podFile }) => podFile)];
  const { released, today } = await fromBoth(async (main) => {
    const { status, stdout, stderr } = await podwire(args, { main });
    return { status, stdout, warnings: stderr.replaceAll(/(?<=: warning: ).* (?=\[)/g, '') };
  });
  expect(released.status).toBe(1);
  expect(today).toEqual(released);
});

/** Starts `serve` or `register`, and waits until it is ready. */
async function daemon(args, options) {
  const program = start([...args, '--ops-port', '0'], options);
  const listening = () => program.logs().find(({ opsPort }) => opsPort);
  await expect.poll(() => listening() ?? program.output.stderr).toHaveProperty('opsPort');
  const ops = (path) => fetch(`http://127.0.0.1:${listening().opsPort}${path}`);
  for (const probe of ['/healthz', '/readyz']) await expect.poll(async () => (await ops(probe)).status).toBe(200);
  return { ...program, port: listening().port, metrics: async () => (await ops('/metrics')).text() };
}

/** Each metric's type, and each series with its labels but those that differ between machines. */
const seriesIn = (text) =>
  text
    .match(/^# TYPE podwire_.*|^podwire_.*(?= )/gm)
    .map((line) => line.replaceAll(/(hash|node_searches)="[^"]*"/g, '$1'));

test('serve gives the same patches on each route, and keeps its metrics and the fields of its log', async () => {
  const api = await fakeApi();
  api.put('/api/v1/nodes', { metadata: { name: 'node-1', labels: { 'topology.kubernetes.io/zone': 'a' } } });
  const config = 'nodeFacts: { enabled: true }';
  const cwd = folderWith({ 'tls.crt': pair.cert, 'tls.key': pair.key, 'config.yaml': config });
  const flags = ['--tls-cert=tls.crt', '--tls-key=tls.key', '--config=config.yaml', '--kubeconfig', api.kubeconfig];
  const binding = { apiVersion: 'v1', kind: 'Binding', metadata: { name: 'p' }, target: { name: 'node-1' } };
  const template = podWith({}, { 'podwire.io/ndots': 'two' });
  const reviews = [
    ...UNCORRECTED.map(({ pod }) => ['/mutate', reviewOf(pod)]),
    ['/bind', reviewOf(binding, { subResource: 'binding' })],
    ['/check', reviewOf({ apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' }, spec: { template } })],
  ];

  const { released, today } = await fromBoth(async (main) => {
    const server = await daemon(['serve', '--port', '0', ...flags], { cwd, main });
    await expect.poll(server.metrics).toContain('\npodwire_nodes_synced 1');
    const { post } = clientOf(server.port);
    const answers = [];
    for (const [route, review] of reviews) {
      const { status, body } = await post(route, review);
      const { patch, warnings, ...rest } = body.response;
      answers.push({ route, status, ...rest, patch: patch && patchOf(body), warnings: warnings?.length });
    }
    const logged = () => server.logs().filter(({ msg }) => msg === 'review');
    await expect.poll(() => logged().at(-1)?.route).toMatch('check');
    return { answers, series: seriesIn(await server.metrics()), fields: fieldsOf(logged()) };
  });
  expect(released.answers.slice(-2)).toMatchObject([{ patchType: 'JSONPatch' }, { warnings: 1 }]);
  expect(today.answers).toEqual(released.answers);
  expect(lost({ released: released.series, today: today.series })).toEqual([]);
  expect(lost({ released: released.fields, today: today.fields })).toEqual([]);
});

test.each([
  ['doctor', ({ checks }) => checks.map(({ name }) => name)],
  ['audit', ({ workloads }) => workloads.map(({ kind, name, state }) => `${kind}/${name} ${state}`)],
])('%s -o json keeps its fields and its names', async (command, namesIn) => {
  const { api } = await installedCluster();
  const metadata = { ownerReferences: [{ apiVersion: 'apps/v1', kind: 'StatefulSet', name: 'web', controller: true }] };
  api.put('/apis/apps/v1/statefulsets', { metadata: { namespace: 'shop', name: 'web' }, spec: {} });
  api.put('/api/v1/pods', aPod({}, { metadata, container: { args: ['db.data.svc'] } }));
  api.put('/api/v1/pods', aPod({}, { name: 'bare' }));
  const args = [command, '-n', 'shop', '-o', 'json', '--kubeconfig', api.kubeconfig];
  expect(
    lost(
      await fromBoth(async (main) => {
        const report = JSON.parse((await podwire(args, { main })).stdout);
        return [...fieldsOf(report), ...namesIn(report)];
      }),
    ),
  ).toEqual([]);
});

async function describedCluster() {
  const api = await fakeApi();
  api.put('/api/v1/namespaces', aNamespace('shop'));
  api.put('/api/v1/pods', aPod({ '80-name': 'web', tags: 'a,b', team: 'costs $5' }));
  api.put('/api/v1/pods', aPod({ name: 'web' }, { name: 'web-1', ip: '10.0.0.2', ready: false }));
  api.put('/api/v1/pods', aPod({ name: 'checked', 'check-http': '/healthz' }, { name: 'checked', ip: '10.0.0.3' }));
  api.put('/api/v1/services', aService({ name: 'edge' }, [{ ip: '192.0.2.7' }, { ip: '2001:db8::7' }]));
  return { KUBECONFIG: api.kubeconfig, PODWIRE_CLUSTER_NAME: 'blue' };
}

test.each([
  ['consul://', fakeConsul, ({ host }) => [`consul://${host}`, '--node-name', 'node-1']],
  ['consul-catalog://', fakeConsul, ({ host }) => [`consul-catalog://${host}`]],
  ['cloudmap://', fakeCloudMap, () => ['cloudmap://shop.internal']],
])('register %s takes over what the release wrote, and writes nothing', async (_scheme, fake, argsFor) => {
  const registry = await fake();
  const env = { ...registry.env, ...(await describedCluster()) };
  const args = ['register', ...argsFor(registry), '--once'];
  expect(await podwire(args, { env, main: RELEASED_MAIN })).toMatchObject({ status: 0 });
  const written = registry.writes();
  expect(written).not.toEqual([]);
  expect(await podwire(args, { env })).toMatchObject({ status: 0 });
  expect(registry.writes()).toEqual(written);
});

test("with a token, register consul:// only adds a key to the release's entries", async () => {
  const { host } = await fakeConsul();
  const env = { ...(await describedCluster()), CONSUL_HTTP_TOKEN: 'test' };
  const { released, today } = await fromBoth(async (main) => {
    await podwire(['register', `consul://${host}`, '--node-name', 'node-1', '--once'], { env, main });
    return consulAt(host, 'test').read('web');
  });
  expect(released.map(({ healthy }) => healthy)).toEqual([true, false]);
  expect(today).toEqual(
    released.map((one) => ({ ...one, meta: { ...one.meta, [ADDED_WITH_TOKEN]: expect.any(String) } })),
  );
});

test('register keeps its metrics', async () => {
  const series = await fromBoth(async (main) => {
    const [{ host }, env] = await Promise.all([fakeConsul(), describedCluster()]);
    const { metrics } = await daemon(['register', `consul://${host}`, '--node-name', 'node-1'], { env, main });
    await expect.poll(metrics).toContain('\npodwire_register_entries 3');
    return seriesIn(await metrics());
  });
  expect(lost(series)).toEqual([]);
});
