// The parts put together for one run: a single pass, or one term as the writer.
import { messageOf } from '../base/errors.ts';
import type { Config } from '../config/config.ts';
import type { KubeClient } from '../kube/client.ts';
import { eventRecorder } from '../kube/events.ts';
import type { Log } from '../telemetry/log.ts';
import { capacityWarning } from './capacity.ts';
import type { RegisterMetrics } from './metrics.ts';
import type { Plan } from './plan/plan.ts';
import { Reconciler } from './reconciler.ts';
import { type Leftovers, nameOf, type Registry } from './registry.ts';
import { type RetryOptions, repeat } from './retries.ts';
import { ConfirmingView } from './source/confirm.ts';
import { Hostnames, type Lookup } from './source/hostnames.ts';
import { listCluster, type Scope, watchCluster } from './source/resources.ts';
import { ClusterView } from './source/view.ts';

/** `signal` ends the run, and removes nothing. */
export interface RunOptions extends RetryOptions {
  registry: Registry;
  log: Log;
}

export interface RegistrarOptions extends Scope, RunOptions {
  client: KubeClient;
  cluster: string;
  /** Patterns of the namespaces that are never selected. */
  excluded: readonly string[];
  config: () => Config;
  lookup: Lookup;
  metrics?: RegisterMetrics;
}

const LEFTOVERS_MS = 5 * 60_000;
const CAPACITY_MS = 5000;

function assemble(options: RegistrarOptions, listsFromCache: boolean) {
  const { client, lookup, metrics, log, signal } = options;
  const onChange = (uid: string): void => reconciler.changed(uid);
  const onLookup = (ok: boolean): void => metrics?.lookups.inc({ result: ok ? 'ok' : 'failed' });
  const hostnames = new Hostnames({ lookup, onChange, onLookup, signal });
  const view = new ClusterView({ ...options, hostnames, onChange });
  const confirming = listsFromCache ? new ConfirmingView(view, { ...options, onChange }) : undefined;
  const events = eventRecorder(client, { component: 'podwire-register', log, signal });
  const reconciler: Reconciler = new Reconciler({
    ...options,
    view: confirming ?? view,
    onListed: (uids) => confirming?.inherit(uids),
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

const leftoversFailed = (log: Log) => (error: unknown) =>
  log.debug({ error: messageOf(error) }, "cannot look for another mode's entries");

export interface Registrar {
  whyUnready(): string | undefined;
  counts(): Reconciler['counts'] & { leftovers: number };
  configChanged(): void;
}

/** Keeps the registry in sync until the signal is aborted. It is not even read before the view is complete. */
export function startRegistrar(options: RegistrarOptions): Registrar {
  const { client, registry, log, signal } = options;
  // Every node lists its own pods, which etcd could only do by reading all of the cluster's.
  const fromCache = options.nodeName !== undefined;
  const { view, reconciler } = assemble(options, fromCache);
  const watch = watchCluster(client, view, options, { ...options, fromCache });
  const warnIfNearlyFull = capacityWarning(log);
  let leftovers: Leftovers | undefined;

  async function reportLeftovers(): Promise<void> {
    const found = await registry.findLeftovers?.();
    // Entries that are known to be there are reported each time, and a doubt only once.
    if (found && (found.count > 0 || found.message !== leftovers?.message)) log.warn(found.message);
    leftovers = found;
  }

  void watch.whenSynced.then(() => {
    if (signal.aborted) return;
    const checkCapacity = (): void => warnIfNearlyFull(Math.max(view.size, reconciler.entries));
    checkCapacity();
    const timer = setInterval(checkCapacity, CAPACITY_MS);
    signal.addEventListener('abort', () => clearInterval(timer));
    reconciler.start();
    repeat(reportLeftovers, LEFTOVERS_MS, options, leftoversFailed(log));
  });
  return {
    whyUnready: () =>
      watch.healthy() ? reconciler.unreadyReason : 'cannot list or watch the cluster; the log says why',
    counts: () => ({ ...reconciler.counts, leftovers: leftovers?.count ?? 0 }),
    configChanged: () => reconciler.recheckAll(),
  };
}

export interface Pass {
  /** The changes. Nothing has been written. */
  plans: Plan[];
  /** How many of this cluster's entries the registry showed. */
  found: number;
  /** What the operator should know, though it does not stop the pass. */
  warnings: string[];
  /** Why the pass fails even if every write succeeds. */
  failure: string | undefined;
  /** Writes the changes. Throws if something is still not in sync. */
  apply(): Promise<void>;
}

async function leftoverWarnings({ registry, log }: RunOptions): Promise<string[]> {
  const found = await registry.findLeftovers?.().catch(leftoversFailed(log));
  return found ? [found.message] : [];
}

const notInSync = ({ unreadyReason }: Reconciler): Error =>
  new Error(unreadyReason ?? 'the registry refused some entries; the log names them');

/** Reads the cluster, the registry and DNS once. Throws if either of the first two cannot be read. */
export async function preparePass(options: RegistrarOptions): Promise<Pass> {
  const { hostnames, view, events, reconciler } = assemble(options, false);
  await listCluster(options.client, view, options, options.signal);
  await reconciler.list();
  // Planning is what starts the look-ups.
  reconciler.plan();
  const resolved = await hostnames.resolveAll();
  return {
    plans: reconciler.plan(),
    found: reconciler.entries,
    warnings: await leftoverWarnings(options),
    failure: resolved ? undefined : 'a host name could not be looked up; its entries are left as they are',
    async apply() {
      const inSync = await reconciler.syncOnce();
      await events.flush();
      if (!inSync) throw notInSync(reconciler);
      await reconciler.prune();
    },
  };
}

/** A pass in which nothing is desired. It needs no cluster. Throws if the registry cannot be read. */
export async function prepareClear(options: RunOptions & { cluster: string }): Promise<Pass> {
  const { registry, cluster } = options;
  const view = { uids: () => [], desired: () => undefined };
  const reconciler = new Reconciler({ ...options, view, observer: { called() {}, problem() {} } });
  await reconciler.list();
  const found = reconciler.entries;
  const incomplete = await registry.whyIncomplete?.();
  const nothing = `found no entries of the cluster ${cluster}`;
  const leftovers = await leftoverWarnings(options);
  const warning =
    found > 0
      ? incomplete && `there may be more: ${incomplete}`
      : !incomplete && (leftovers.length > 0 ? nothing : `${nothing}; is --cluster-name right?`);
  return {
    plans: reconciler.plan(),
    found,
    warnings: [...(warning ? [warning] : []), ...leftovers],
    failure: found === 0 && incomplete ? `${nothing}, but ${incomplete}` : undefined,
    async apply() {
      if (!(await reconciler.syncOnce())) throw notInSync(reconciler);
      await registry.clear?.();
    },
  };
}
