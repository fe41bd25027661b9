// The variables that a pod can ask for.
import type { NodeFact } from './node.ts';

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

export const NODE_FACTS: ReadonlyMap<string, NodeFact> = new Map<string, NodeFact>([
  ['NODE_HOSTNAME', { address: 'hostname', label: 'kubernetes.io/hostname', orNodeName: true }],
  ['NODE_INTERNAL_DNS', { address: 'internalDns' }],
  ['NODE_EXTERNAL_IP', { address: 'externalIp' }],
  ['NODE_ZONE', { label: 'topology.kubernetes.io/zone' }],
  ['NODE_REGION', { label: 'topology.kubernetes.io/region' }],
  ['NODE_INSTANCE_TYPE', { label: 'node.kubernetes.io/instance-type' }],
]);

export const BUILT_IN_VARIABLES: readonly string[] = [
  ...DOWNWARD_VARIABLES.keys(),
  CLUSTER_DOMAIN,
  ...NODE_FACTS.keys(),
];
