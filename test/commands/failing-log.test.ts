import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, test } from 'vitest';
import { fakeApi } from '../support/fake-api.ts';
import { podWith, reviewOf } from '../support/mutation.ts';
import { brokenPipe, fullPipe, open } from '../support/pipes.ts';
import { folderWith, start } from '../support/program.ts';
import { clientOf, pair } from '../support/webhook.ts';

/** The program cannot log which ports it chose. */
async function freePorts() {
  const servers = [createServer(), createServer()];
  await Promise.all(servers.map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/** Each way to fail, and whether lines are lost at once. */
const OUTPUTS = [
  ['a full disk', () => open('/dev/full', 'w'), true],
  ['a pipe whose reader has gone', brokenPipe, true],
  ['a pipe that nobody reads', fullPipe, false],
];

async function expectMetricAndCleanExit({ child, exited }, opsPort, loses) {
  const metrics = async () => (await fetch(`http://127.0.0.1:${opsPort}/metrics`)).text();
  await expect.poll(metrics).toMatch(loses ? /^podwire_log_dropped_lines_total [1-9]/m : /_dropped_lines_total 0$/m);
  child.kill('SIGTERM');
  expect(await exited).toMatchObject({ status: 0, stderr: '' });
}

test.for(OUTPUTS)('with its log on %s, serve answers and exits', async ([, output, loses]) => {
  const [port, opsPort] = await freePorts();
  const flags = `--port ${port} --ops-port ${opsPort} --tls-cert cert --tls-key key --shutdown-delay 0`.split(' ');
  const program = start(['serve', ...flags], { cwd: folderWith({ cert: pair.cert, key: pair.key }), stdout: output() });
  await expect.poll(async () => (await fetch(`http://127.0.0.1:${opsPort}/readyz`)).status).toBe(200);
  expect((await clientOf(port).post('/mutate', reviewOf(podWith()))).status).toBe(200);
  await expectMetricAndCleanExit(program, opsPort, loses);
});

test.for(OUTPUTS)('with its log on %s, register runs and exits', async ([, output, loses]) => {
  const [api, [opsPort]] = [await fakeApi(), await freePorts()];
  const flags = ['--ops-port', String(opsPort), '--kubeconfig', api.kubeconfig];
  const program = start(['register', `consul-catalog://${new URL(api.url).host}`, ...flags], { stdout: output() });
  await expectMetricAndCleanExit(program, opsPort, loses);
});
