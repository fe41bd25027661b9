// The API server calls podwire again after another webhook has changed the pod, and the pod carries no marker.
import { isRecord } from '../../base/shape.ts';
import type { Subject } from '../types.ts';

const child = (fields: unknown, key: string): unknown => (isRecord(fields) ? fields[key] : undefined);

/** `managedFields` list what the pod's creator sent, so a list that admission added has no owner there. */
export function isAddedAtAdmission({ pod, origin }: Subject, list: 'options' | 'searches'): boolean {
  const managers = pod.metadata?.managedFields;
  if (origin !== 'review' || !Array.isArray(managers) || managers.length === 0) return false;
  return managers.every(
    (manager) => ['fieldsV1', 'f:spec', 'f:dnsConfig', `f:${list}`].reduce(child, manager) === undefined,
  );
}
