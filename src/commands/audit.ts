import { type Audit, audit } from '../audit/audit.ts';
import { InputError } from '../base/errors.ts';
import { toJson } from '../base/json.ts';
import { counted, printable, someOf } from '../base/text.ts';
import { kubectlFor } from '../cluster/kubectl.ts';
import { connect, KubeError } from '../kube/client.ts';
import { readBytes } from './configuration.ts';
import type { DoctorFlags } from './doctor.ts';
import { paint, print } from './output.ts';

export interface AuditFlags extends DoctorFlags {
  config?: string;
}

const MAX_COMMANDS = 5;

function* toText({ pods, workloads, notes }: Audit): Generator<string> {
  const line = (text: string): string => `${printable(text)}\n`;
  for (const { namespace, kind, name, pods, changes, warnings, restart } of workloads) {
    const which = kind === 'Pod' ? '' : `: ${counted(pods.length, 'pod')} (${someOf(pods, 3)})`;
    yield paint('bold', printable(`${namespace} ${kind}/${name}`)) + line(which);
    for (const change of changes) yield line(`  would get  ${change}`);
    for (const warning of warnings) yield line(`  warning    ${warning}`);
    if (restart.note) yield line(`  restart    ${restart.note}`);
    for (const command of restart.commands.slice(0, MAX_COMMANDS)) yield line(`  restart    ${command}`);
    if (restart.commands.length > MAX_COMMANDS) yield line('  restart    and so on; -o json has every command');
    yield '\n';
  }
  yield `podwire would change ${pods.affected} of ${counted(pods.read, 'running pod')}.\n`;
  yield* notes.map(line);
}

/** One workload at a time: the whole, as one text, would take more memory than the audit did. */
function* toJsonPieces({ pods, notes, workloads }: Audit): Generator<string> {
  yield `{\n  "pods": ${toJson(pods)},\n  "notes": ${toJson(notes, '\n  ')},\n  "workloads": [`;
  for (const [index, workload] of workloads.entries())
    yield `${index > 0 ? ',' : ''}\n    ${toJson(workload, '\n    ')}`;
  yield `${workloads.length > 0 ? '\n  ' : ''}]\n}\n`;
}

/** Each text takes the place of the last. */
function showProgress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r${text}\x1b[K`);
}

export async function run(flags: AuditFlags): Promise<number> {
  const configFile = flags.config ? { name: flags.config, bytes: readBytes(flags.config) } : undefined;
  const client = await connect(flags);
  let result: Audit;
  try {
    result = await audit(client, {
      namespace: flags.allNamespaces ? undefined : flags.namespace || client.namespace,
      configFile,
      kubectl: kubectlFor(flags),
      onProgress: (pods) => showProgress(`Read ${counted(pods, 'pod')}...`),
    });
  } catch (error) {
    throw error instanceof KubeError ? new InputError(`the audit could not be finished: ${error.message}`) : error;
  } finally {
    showProgress('');
  }
  await print(process.stdout, flags.output === 'json' ? toJsonPieces(result) : toText(result));
  return result.pods.affected > 0 ? 1 : 0;
}
