// Commands for someone to paste. Whatever came from the cluster is quoted.

import { printable } from '../base/text.ts';
import type { ClusterFlags } from '../kube/client.ts';
import { INJECT } from '../pod/opt-in.ts';

/** One word to a POSIX shell. */
const shellWord = (text: string): string =>
  /^[\w@%+:,./-][\w@%+:,./=-]*$/.test(text) ? text : `'${printable(text).replaceAll("'", `'\\''`)}'`;

export type Kubectl = (...words: string[]) => string;

/** Writes commands for the cluster that the report is about, which need not be the current one. */
function commandsFor(program: string, { kubeconfig, context }: ClusterFlags): Kubectl {
  const flags = [...(kubeconfig ? ['--kubeconfig', kubeconfig] : []), ...(context ? ['--context', context] : [])];
  // podwire takes these flags only after its command.
  return (...words) =>
    [program, ...(program === 'kubectl' ? [...flags, ...words] : [...words, ...flags])].map(shellWord).join(' ');
}

export const kubectlFor = (flags: ClusterFlags): Kubectl => commandsFor('kubectl', flags);
export const podwireFor = (flags: ClusterFlags): Kubectl => commandsFor('podwire', flags);

export const relabel = (kubectl: Kubectl, namespace: string, value = 'enabled'): string =>
  kubectl('label', 'namespace', namespace, `${INJECT}=${value}`, '--overwrite');
