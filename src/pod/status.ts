// What the cluster, and not its author, says of an object.
import type { Maybe, Metadata, OwnerReference } from './schema.ts';

export const controllerOf = (metadata: Maybe<Metadata>): OwnerReference | undefined =>
  metadata?.ownerReferences?.find(({ controller }) => controller);

/** A terminating pod stays Ready for as long as its probe passes. */
export const isReady = ({ status }: { status?: { conditions?: { type: string; status: string }[] } }): boolean =>
  Boolean(status?.conditions?.some((condition) => condition.type === 'Ready' && condition.status === 'True'));
