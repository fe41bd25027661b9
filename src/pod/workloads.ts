import { asMetadata, asPod, asRecord, at } from './shape.ts';
import type { Metadata, Pod } from './types.ts';

const TEMPLATE = ['spec', 'template'];

/** Where each kind keeps its pod, by `group/Kind`. Another group's kind of the same name is not a workload. */
const POD_PATHS = new Map<string, readonly string[]>([
  ['/Pod', []],
  ['/PodTemplate', ['template']],
  ['/ReplicationController', TEMPLATE],
  ['apps/Deployment', TEMPLATE],
  ['apps/StatefulSet', TEMPLATE],
  ['apps/DaemonSet', TEMPLATE],
  ['apps/ReplicaSet', TEMPLATE],
  ['batch/Job', TEMPLATE],
  ['batch/CronJob', ['spec', 'jobTemplate', ...TEMPLATE]],
]);

export interface FoundPod {
  pod: Pod;
  /** From the object down to the pod; empty for a Pod. */
  path: readonly string[];
  /** The metadata on the way down: the workload's own, and that of a CronJob's job template. */
  outer: readonly Metadata[];
}

/** The pod or pod template in an object, or nothing for a kind that has none. Throws a ShapeError. */
export function findPod(object: Record<string, unknown>): FoundPod | undefined {
  const { apiVersion, kind } = object;
  if (typeof apiVersion !== 'string' || typeof kind !== 'string') return undefined;
  const path = POD_PATHS.get(`${apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')))}/${kind}`);
  return path && descend(object, path, []);
}

function descend(value: unknown, rest: readonly string[], outer: Metadata[]): FoundPod {
  const [key, ...below] = rest;
  if (key === undefined) return { pod: asPod(value), path: [], outer };
  const parent = asRecord(value);
  const metadata = at('metadata', asMetadata, parent.metadata);
  const found = at(key, (child) => descend(child, below, [...outer, metadata]), parent[key]);
  return { ...found, path: [key, ...found.path] };
}
