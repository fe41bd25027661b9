import type { StringMap } from './schema.ts';

/** What podwire keeps of a Node. */
export interface NodeSummary {
  name: string;
  labels: StringMap;
  hostname?: string;
  internalDns?: string;
  externalIp?: string;
}

/** Where a fact is read from: the first of these that the Node has. */
export interface NodeFact {
  address?: 'hostname' | 'internalDns' | 'externalIp';
  label?: string;
  orNodeName?: true;
}

export function readFact(node: NodeSummary, { address, label, orNodeName }: NodeFact): string {
  const labelled = label !== undefined && Object.hasOwn(node.labels, label) ? node.labels[label] : undefined;
  return (address && node[address]) || labelled || (orNodeName ? node.name : '');
}
