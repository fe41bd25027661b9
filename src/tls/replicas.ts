// The pods that the API server may call. One that is cut off from the API server can neither learn of a new CA nor
// tell that from an outage, so it is up to the others to keep its CA trusted.
import { networkInterfaces } from 'node:os';
import { type KubeClient, path } from '../kube/client.ts';
import type { ServiceReference } from './webhooks.ts';

export interface Replica {
  pod: string;
  address: string;
}

interface EndpointSlice {
  endpoints?:
    | { addresses: string[]; conditions?: { terminating?: boolean }; targetRef?: { kind?: string; name: string } }[]
    | null;
}

/** An unready pod counts, since it may turn ready before it has read the Secret. A terminating one never does. */
export async function listReplicas(client: KubeClient, { namespace, name }: ServiceReference): Promise<Replica[]> {
  const { items } = await client.get<{ items: EndpointSlice[] }>(
    path`/apis/discovery.k8s.io/v1/namespaces/${namespace}/endpointslices`,
    { query: { labelSelector: `kubernetes.io/service-name=${name}` } },
  );
  return items
    .flatMap(({ endpoints }) => endpoints ?? [])
    .flatMap(({ addresses: [address], conditions, targetRef }) =>
      address && targetRef?.kind === 'Pod' && !conditions?.terminating ? { pod: targetRef.name, address } : [],
    );
}

/** A replica finds itself by address: with `hostNetwork` its host name is the node's, not the pod's. */
export const ownAddresses = (): string[] =>
  Object.values(networkInterfaces()).flatMap((entries = []) => entries.map(({ address }) => address));
