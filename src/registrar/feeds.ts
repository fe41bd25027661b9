// Fills a view from the API server: once by lists, or for good by watches.
import type { KubeClient, Query } from '../kube/client.ts';
import { watchResource } from '../kube/watch.ts';
import type { Metadata } from '../pod/schema.ts';
import type { Log } from '../telemetry/log.ts';
import { type LivePod, type LiveService, summarizePod, summarizeService } from './summaries.ts';
import { type ClusterView, summarizeNamespace } from './view.ts';

export interface Scope {
  /** Only this node's pods, and no Services: those belong to no node. */
  nodeName: string | undefined;
  fromEnv: boolean;
}

interface Feed<Source, Kept> {
  path: string;
  query?: Query;
  keep: (object: Source) => Kept | undefined;
  onChange: (key: string, value: Kept | undefined) => void;
}

type Named = { metadata?: Metadata | null };

function eachFeed<T>(
  view: ClusterView,
  scope: Scope,
  use: <Source extends Named, Kept>(feed: Feed<Source, Kept>) => T,
): T[] {
  const namespaces = use({
    path: '/api/v1/namespaces',
    keep: summarizeNamespace,
    onChange: (name, labels) => view.setNamespace(name, labels),
  });
  const pods = use({
    path: '/api/v1/pods',
    query: { fieldSelector: scope.nodeName && `spec.nodeName=${scope.nodeName}` },
    keep: (pod: LivePod) => summarizePod(pod, scope.fromEnv),
    onChange: (key, summary) => view.setObject(`Pod/${key}`, summary),
  });
  if (scope.nodeName) return [namespaces, pods];
  const services = use({
    path: '/api/v1/services',
    keep: (service: LiveService) => summarizeService(service),
    onChange: (key, summary) => view.setObject(`Service/${key}`, summary),
  });
  return [namespaces, pods, services];
}

/** Throws unless every list was read to its end. */
export async function listCluster(
  client: KubeClient,
  view: ClusterView,
  scope: Scope,
  signal: AbortSignal,
): Promise<void> {
  async function list<Source extends Named, Kept>({ path, query, keep, onChange }: Feed<Source, Kept>): Promise<void> {
    for await (const { items } of client.pages<Source>(path, { query: { limit: 100, ...query }, signal })) {
      for (const object of items) {
        const { namespace, name } = object.metadata ?? {};
        onChange(`${namespace ? `${namespace}/` : ''}${name}`, keep(object));
      }
    }
  }
  await Promise.all(eachFeed(view, scope, list));
}

export interface ClusterWatch {
  /** Resolves when the view is complete. */
  whenSynced: Promise<unknown>;
  /** False while the view may be behind. */
  healthy: () => boolean;
}

export function watchCluster(
  client: KubeClient,
  view: ClusterView,
  scope: Scope,
  { log, signal }: { log: Log; signal: AbortSignal },
): ClusterWatch {
  const watches = eachFeed<{ whenSynced: Promise<void>; healthy: boolean; stop(): void }>(view, scope, (feed) =>
    watchResource(client, { ...feed, log }),
  );
  signal.addEventListener('abort', () => {
    for (const watch of watches) watch.stop();
  });
  return {
    whenSynced: Promise.all(watches.map(({ whenSynced }) => whenSynced)),
    healthy: () => watches.every(({ healthy }) => healthy),
  };
}
