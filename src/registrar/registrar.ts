// The parts put together for one run: a single pass, or one term as the writer.
import type { Config } from '../config/config.ts';
import type { KubeClient } from '../kube/client.ts';
import { eventRecorder } from '../kube/events.ts';
import type { Log } from '../telemetry/log.ts';
import type { RegisterMetrics } from './metrics.ts';
import { type Plan, Reconciler } from './reconciler.ts';
import { nameOf, type Registry } from './registry.ts';
import { Hostnames, type Lookup } from './source/hostnames.ts';
import { listCluster, type Scope, watchCluster } from './source/resources.ts';
import { ClusterView } from './source/view.ts';

export interface RegistrarOptions extends Scope {
  client: KubeClient;
  registry: Registry;
  cluster: string;
  /** Namespaces that are never selected. */
  excluded: readonly string[];
  config: () => Config;
  lookup: Lookup;
  metrics?: RegisterMetrics;
  log: Log;
  /** Ends the run. Nothing is removed for that. */
  signal: AbortSignal;
}

function assemble(options: RegistrarOptions) {
  const { client, registry, lookup, metrics, log, signal } = options;
  const onChange = (uid: string): void => reconciler.changed(uid);
  const onLookup = (ok: boolean): void => metrics?.lookups.inc({ result: ok ? 'ok' : 'failed' });
  const hostnames = new Hostnames({ lookup, onChange, onLookup, signal });
  const view = new ClusterView({ ...options, hostnames, onChange });
  const events = eventRecorder(client, { component: 'podwire-register', log, signal });
  const reconciler: Reconciler = new Reconciler({
    registry,
    view,
    log,
    signal,
    observer: {
      called: (action, result) => metrics?.calls.inc({ action, result }),
      problem(source, { reason, message }) {
        log.warn({ object: nameOf(source), reason }, message);
        metrics?.problems.inc({ reason });
        events.warn(source, reason, message);
      },
    },
  });
  return { hostnames, view, events, reconciler };
}

export interface Registrar {
  whyUnready(): string | undefined;
  counts(): Reconciler['counts'];
  configChanged(): void;
}

/** Keeps the registry in step until the signal is aborted. It is not even read before the view is complete. */
export function startRegistrar(options: RegistrarOptions): Registrar {
  const { view, reconciler } = assemble(options);
  const watch = watchCluster(options.client, view, options, options);
  void watch.whenSynced.then(() => options.signal.aborted || reconciler.start());
  return {
    whyUnready: () =>
      watch.healthy() ? reconciler.unreadyReason : 'cannot list or watch the cluster; the log says why',
    counts: () => reconciler.counts,
    configChanged() {
      for (const uid of view.uids()) reconciler.changed(uid);
    },
  };
}

export interface Pass {
  /** What differs. Nothing has been written. */
  plans: Plan[];
  /** How many of this cluster's entries the registry showed. */
  found: number;
  /** Whether every host name gave an answer. */
  resolved: boolean;
  /** Writes the changes and the Events. Gives the reason if something is still not in step. */
  apply(): Promise<string | undefined>;
}

/** Reads the cluster, the registry and DNS once. Throws if either of the first two cannot be read. */
export async function preparePass(options: RegistrarOptions): Promise<Pass> {
  const { hostnames, view, events, reconciler } = assemble(options);
  await listCluster(options.client, view, options, options.signal);
  await reconciler.list();
  // Planning is what starts the look-ups.
  reconciler.plan();
  const resolved = await hostnames.resolveAll();
  return {
    plans: reconciler.plan(),
    found: reconciler.counts.current,
    resolved,
    async apply() {
      const inStep = await reconciler.syncOnce();
      await events.flush();
      if (!inStep) return reconciler.unreadyReason ?? 'the registry refused some entries; the log names them';
      await reconciler.prune();
      return undefined;
    },
  };
}
