// The parts of a cluster's objects that doctor and audit read, and the reading of them.
import { type CallOptions, hasStatus, type KubeClient, path } from '../kube/client.ts';
import type { Metadata, StringMap } from '../pod/schema.ts';

export interface Named {
  metadata: Metadata & { name: string; deletionTimestamp?: string };
}

export interface Selector {
  matchLabels?: Record<string, string>;
  matchExpressions?: { key: string; operator: string; values?: readonly string[] }[];
}

export interface WebhookEntry {
  name: string;
  clientConfig: { caBundle?: string; url?: string; service?: { namespace: string; name: string; path?: string } };
  failurePolicy?: string;
  namespaceSelector?: Selector;
  objectSelector?: Selector;
}

export interface WebhookConfiguration extends Named {
  webhooks?: WebhookEntry[];
}

export interface ServerSpec {
  nodeName?: string;
  containers: {
    name: string;
    image: string;
    args?: string[];
    env?: { name: string; value?: string }[];
    ports?: { name?: string; containerPort: number }[];
    volumeMounts?: { name: string; mountPath: string }[];
  }[];
  volumes?: { name: string; configMap?: { name: string }; secret?: { secretName: string } }[];
}

export interface Deployment extends Named {
  spec: { replicas?: number; template: { spec: ServerSpec } };
  status?: { conditions?: Condition[] };
}

export interface Condition {
  type: string;
  status: string;
  message?: string;
}

type ContainerState = Partial<Record<'waiting' | 'terminated', { reason?: string; message?: string }>>;

export interface ContainerStatus {
  state?: ContainerState;
  lastState?: ContainerState;
}

export interface ServerPod extends Named {
  spec: ServerSpec;
  status?: {
    phase?: string;
    conditions?: Condition[];
    containerStatuses?: ContainerStatus[];
  };
}

/** Asks for the items' metadata alone. */
export const METADATA_ONLY = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json';

/** The path of a kind's objects in one namespace, or in all. */
export const collection = (group: string, namespace: string | undefined, plural: string): string =>
  group + (namespace === undefined ? path`/${plural}` : path`/namespaces/${namespace}/${plural}`);

export async function listAll<T>(client: KubeClient, from: string, options?: CallOptions): Promise<T[]> {
  const pages: T[][] = [];
  for await (const { items } of client.pages<T>(from, options)) pages.push(items);
  return pages.flat();
}

/** Nothing in the place of a call that fails with one of these statuses. */
export async function unless<T>(statuses: number[], call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (hasStatus(error, ...statuses)) return undefined;
    throw error;
  }
}

export function selects(selector: Selector | undefined, labels: StringMap): boolean {
  const valueOf = (key: string): string | undefined => (Object.hasOwn(labels, key) ? (labels[key] ?? '') : undefined);
  return (
    Object.entries(selector?.matchLabels ?? {}).every(([key, value]) => valueOf(key) === value) &&
    (selector?.matchExpressions ?? []).every(({ key, operator, values }) => {
      const value = valueOf(key);
      const found = value !== undefined && (!operator.endsWith('In') || values?.includes(value));
      return Boolean(found) === (operator === 'In' || operator === 'Exists');
    })
  );
}

/** One namespace, if it exists, or all of them. */
export async function readNamespaces(client: KubeClient, name: string | undefined): Promise<Named[]> {
  if (name === undefined) return listAll(client, '/api/v1/namespaces', { accept: METADATA_ONLY });
  const own = await unless([404], client.get<Named>(path`/api/v1/namespaces/${name}`));
  return own ? [own] : [];
}
