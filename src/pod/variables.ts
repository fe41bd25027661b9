// The variables that a pod can ask for.
import type { NodeSummary } from './types.ts';

/** Variables that the kubelet fills in, with the field that each refers to. */
export const DOWNWARD_VARIABLES: ReadonlyMap<string, string> = new Map([
  ['POD_IP', 'status.podIP'],
  ['NODE_IP', 'status.hostIP'],
  ['NODE_NAME', 'spec.nodeName'],
  ['POD_IPS', 'status.podIPs'],
  ['NODE_IPS', 'status.hostIPs'],
  ['POD_NAME', 'metadata.name'],
  ['POD_UID', 'metadata.uid'],
  ['POD_NAMESPACE', 'metadata.namespace'],
  ['NAMESPACE', 'metadata.namespace'],
  ['POD_SERVICE_ACCOUNT', 'spec.serviceAccountName'],
]);

/** The one variable with a literal value. */
export const CLUSTER_DOMAIN = 'CLUSTER_DOMAIN';

/** Where a fact is read from: the first of these that the Node has. */
export interface FactSource {
  address?: 'hostname' | 'internalDns' | 'externalIp';
  label?: string;
  orNodeName?: true;
}

export const NODE_FACTS: ReadonlyMap<string, FactSource> = new Map<string, FactSource>([
  ['NODE_HOSTNAME', { address: 'hostname', label: 'kubernetes.io/hostname', orNodeName: true }],
  ['NODE_INTERNAL_DNS', { address: 'internalDns' }],
  ['NODE_EXTERNAL_IP', { address: 'externalIp' }],
  ['NODE_ZONE', { label: 'topology.kubernetes.io/zone' }],
  ['NODE_REGION', { label: 'topology.kubernetes.io/region' }],
  ['NODE_INSTANCE_TYPE', { label: 'node.kubernetes.io/instance-type' }],
]);

export function readFact(node: NodeSummary, { address, label, orNodeName }: FactSource): string {
  const labelled = label !== undefined && Object.hasOwn(node.labels, label) ? node.labels[label] : undefined;
  return (address && node[address]) || labelled || (orNodeName ? node.name : '');
}

export const BUILT_IN_VARIABLES: readonly string[] = [
  ...DOWNWARD_VARIABLES.keys(),
  CLUSTER_DOMAIN,
  ...NODE_FACTS.keys(),
];

/** Linux refuses to start a process with one argument or `NAME=value` of this many bytes (MAX_ARG_STRLEN). */
export const MAX_STRING_BYTES = 128 * 1024;
