// Runs a kubeconfig's credential plugin as kubectl does. The library hides the plugin's standard error, where a login
// prompt goes, gives it no terminal, and starts it once for each call that is waiting.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import type { Cluster } from '@kubernetes/client-node/dist/config_types.js';
import * as z from 'zod/mini';
import { messageOf } from '../base/errors.ts';
import { shapeCheck } from '../base/shape.ts';
import { clip, quote } from '../base/text.ts';
import { KubeError } from './errors.ts';

const optionalText = z.nullish(z.string());

export const asExecConfig = shapeCheck(
  z.looseObject({
    apiVersion: optionalText,
    command: z.string(),
    args: z.nullish(z.array(z.coerce.string())),
    env: z.nullish(z.array(z.looseObject({ name: z.string(), value: z.unknown() }))),
    installHint: optionalText,
    interactiveMode: optionalText,
    provideClusterInfo: z.nullish(z.boolean()),
  }),
);

const asExecCredential = shapeCheck(
  z.looseObject({
    status: z.looseObject({
      token: optionalText,
      clientCertificateData: optionalText,
      clientKeyData: optionalText,
      expirationTimestamp: optionalText,
    }),
  }),
);

type ExecConfig = ReturnType<typeof asExecConfig>;
export type PluginCredentials = ReturnType<typeof asExecCredential>['status'];
export type ExecPlugin = () => Promise<PluginCredentials>;

/** Calls share one run of the plugin, and its credentials until they expire. `extension` is its per-cluster setting. */
export function execPlugin(exec: ExecConfig, cluster: Cluster, extension: unknown): ExecPlugin {
  let running: Promise<PluginCredentials> | undefined;
  let cached: PluginCredentials | undefined;

  async function refresh(): Promise<PluginCredentials> {
    try {
      cached = readCredentials(await run(exec, exec.provideClusterInfo ? clusterInfo(cluster, extension) : undefined));
      return cached;
    } catch (error) {
      // As when the server refuses credentials, the user has to log in.
      throw new KubeError(401, `the credential plugin ${quote(exec.command, 200)} failed: ${messageOf(error)}`);
    }
  }

  return async () => {
    if (cached && !(Date.parse(cached.expirationTimestamp ?? '') <= Date.now())) return cached;
    running ??= refresh().finally(() => (running = undefined));
    return running;
  };
}

const clusterInfo = (cluster: Cluster, config: unknown): object => ({
  server: cluster.server,
  'tls-server-name': cluster.tlsServerName,
  'insecure-skip-tls-verify': cluster.skipTLSVerify || undefined,
  'certificate-authority-data': cluster.caData ?? (cluster.caFile && readFileSync(cluster.caFile, 'base64')),
  'proxy-url': cluster.proxyUrl,
  config,
});

/** Returns the plugin's standard output. The plugin does not keep podwire running, and ends with it. */
async function run(exec: ExecConfig, cluster: object | undefined): Promise<string> {
  const interactive = exec.interactiveMode !== 'Never' && isatty(0);
  if (exec.interactiveMode === 'Always' && !interactive) {
    throw new Error('its interactiveMode is Always, and standard input is not a terminal');
  }
  const info = { apiVersion: exec.apiVersion, kind: 'ExecCredential', spec: { interactive, cluster } };
  const variables = Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, String(value)]));
  const child = spawn(exec.command, (exec.args ?? []).map(String), {
    env: { ...process.env, ...variables, KUBERNETES_EXEC_INFO: JSON.stringify(info) },
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
  });
  child.unref();
  (child.stdout as Socket).unref();
  const kill = (): void => void child.kill();
  process.on('exit', kill);
  try {
    const [output] = await Promise.all([text(child.stdout), once(child, 'exit')]);
    if (child.exitCode !== 0) throw new Error(`it ended with ${child.signalCode ?? `exit status ${child.exitCode}`}`);
    return output;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    const hint = clip((exec.installHint ?? '').replace(/\s+/g, ' ').trim(), 1000);
    throw new Error(`it is not installed${hint && `. ${hint}`}`);
  } finally {
    process.off('exit', kill);
  }
}

function readCredentials(output: string): PluginCredentials {
  let parsed: unknown;
  try {
    parsed = JSON.parse(output);
  } catch {
    // The parser's message quotes the output, which may hold a token.
    throw new Error('its output is not JSON');
  }
  const { status } = asExecCredential(parsed);
  if (status.token || (status.clientCertificateData && status.clientKeyData)) return status;
  throw new Error('it returned neither a token nor a certificate with its key');
}
