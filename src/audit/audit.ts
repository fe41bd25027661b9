// The running pods that podwire would change, by workload. Only pod names are kept between pages.

import { InputError } from '../base/errors.ts';
import { clusterConfig } from '../cluster/configuration.ts';
import { type ConfigFile, findInstallation } from '../cluster/installation.ts';
import { type Kubectl, relabel } from '../cluster/kubectl.ts';
import { collection, type Named, readNamespaces } from '../cluster/objects.ts';
import { type Owner, type Owners, ownerKey, ownerOf, type Restart, readOwners } from '../cluster/owners.ts';
import { type Selection, selectionOf, withOptInLabel } from '../cluster/selection.ts';
import type { Config } from '../config/config.ts';
import type { KubeClient } from '../kube/client.ts';
import { explain } from '../mutation/decisions.ts';
import { mutate } from '../mutation/mutate.ts';
import { labelEnables } from '../pod/opt-in.ts';
import type { Pod } from '../pod/schema.ts';
import { warning } from '../pod/warnings.ts';

/** Why the pods are as they are: made without podwire, left by `mode: observe`, or not yet opted in. */
type State = 'unwired' | 'observed' | 'not-opted-in';

interface Finding {
  state: State;
  changes: readonly string[];
  warnings: readonly string[];
}

type Group = Owner & Finding & { pods: string[] };

export interface Audit {
  /** The running pods that were read, and those that podwire would change. */
  pods: { read: number; affected: number };
  workloads: (Group & { restart: Restart })[];
  notes: string[];
}

export interface AuditOptions {
  /** Nothing for all. */
  namespace: string | undefined;
  configFile: ConfigFile | undefined;
  kubectl: Kubectl;
  onProgress: (pods: number) => void;
}

const UNSEEN =
  'audit reads only pod specs. It cannot see short names or link variables in ConfigMaps, Secrets and images, nor tell a value that podwire set under an older configuration from one that the author wrote.';

/** The pods of one workload may differ, but a report on it must stay short. */
const MAX_LINES = 20;

function examine(pod: Pod, { metadata: namespace }: Named, config: Config, isSelected: boolean): Finding | undefined {
  const bindServed = !isSelected || labelEnables(namespace.labels);
  const mutation = mutate({ pod, namespace: namespace.name, config, origin: 'running', bindServed });
  const changes = mutation.decisions.filter(({ changed, code }) => changed || code === 'facts-missing');
  // A pod that is wired has had its warnings.
  if (changes.length === 0 && (isSelected || mutation.warnings.length === 0)) return undefined;

  const unserved = !bindServed && changes.some(({ code }) => code === 'facts-missing');
  const warnings = unserved ? [...mutation.warnings, warning('node-facts-unserved')] : mutation.warnings;
  return {
    state: !isSelected ? 'not-opted-in' : mutation.withheld.length > 0 ? 'observed' : 'unwired',
    changes: changes.map((decision) => `${decision.rule}: ${explain({ ...decision, source: undefined })}`),
    warnings: warnings.map(({ code, message }) => `${message} [${code}]`),
  };
}

/** Gathers findings by owner. Most are alike, so equal lists of lines are kept once. */
function createGroups() {
  const groups = new Map<string, Group>();
  const lists = new Map<string, readonly string[]>();
  function union(held: readonly string[], more: readonly string[]): readonly string[] {
    const list = [...new Set([...held, ...more])].slice(0, MAX_LINES);
    const key = list.join('\n');
    if (!lists.has(key)) lists.set(key, list);
    return lists.get(key) ?? list;
  }
  function add(owner: Owner, { state, changes, warnings }: Finding, pods: readonly string[]): void {
    const { namespace, kind, name } = owner;
    const group = groups.get(ownerKey(owner)) ?? { namespace, kind, name, state, pods: [], changes: [], warnings: [] };
    groups.set(ownerKey(owner), group);
    group.changes = union(group.changes, changes);
    group.warnings = union(group.warnings, warnings);
    for (const pod of pods) group.pods.push(pod);
  }
  return { add, all: (): Group[] => [...groups.values()] };
}

async function* runningPods(client: KubeClient, { namespace, onProgress }: AuditOptions): AsyncGenerator<Pod & Named> {
  // Memory follows the size of a page, and a pod may have tens of kilobytes.
  const query = { fieldSelector: 'status.phase!=Succeeded,status.phase!=Failed', limit: 100 };
  let count = 0;
  for await (const { items } of client.pages<Pod & Named>(collection('/api/v1', namespace, 'pods'), { query })) {
    yield* items.filter(({ metadata }) => !metadata.deletionTimestamp);
    count += items.length;
    onProgress(count);
  }
}

function toWorkloads(byController: Group[], owners: Owners, kubectl: Kubectl): Audit['workloads'] {
  const byWorkload = createGroups();
  for (const group of byController) byWorkload.add(owners.workloadOf(group), group, group.pods);
  return byWorkload
    .all()
    .sort((a, b) => (ownerKey(a) < ownerKey(b) ? -1 : 1))
    .map((group) => Object.assign(group, { restart: owners.restart(group, group.pods, kubectl) }));
}

function noteOnSupposing(namespace: Named, selected: Selection, kubectl: Kubectl): string {
  const { name } = namespace.metadata;
  if (!selected(namespace)) return `${name} is never selected, whatever its label.`;
  return `${name} is not opted in; this is what would change if it were. Before a restart: ${relabel(kubectl, name)}`;
}

export async function audit(client: KubeClient, options: AuditOptions): Promise<Audit> {
  const { namespace, kubectl } = options;
  const namespaces = new Map((await readNamespaces(client, namespace)).map((one) => [one.metadata.name, one]));
  const own = namespaces.get(namespace ?? '');
  if (namespace !== undefined && !own) throw new InputError(`the namespace ${namespace} does not exist`);
  const installation = findInstallation(client);
  const { config, notes } = await clusterConfig(installation, options.configFile);
  const selected = await selectionOf(installation);
  const supposed = own && !selected(own) ? withOptInLabel(own) : undefined;
  if (supposed) notes.push(noteOnSupposing(supposed, selected, kubectl));

  const byController = createGroups();
  let read = 0;
  for await (const pod of runningPods(client, options)) {
    read++;
    const { name, namespace: homeName, labels } = pod.metadata;
    // A namespace that was made after the list has only new pods.
    const home = namespaces.get(String(homeName));
    if (!home || !selected(supposed ?? home, labels)) continue;
    const finding = examine(pod, home, config, selected(home, labels));
    if (!finding) continue;
    const owner = ownerOf(pod.metadata) ?? { namespace: home.metadata.name, kind: 'Pod', name };
    byController.add(owner, finding, [name]);
  }

  const owners = await readOwners(client, namespace, byController.all());
  const workloads = toWorkloads(byController.all(), owners, kubectl);
  if (owners.unread.length > 0)
    notes.push(`You may not list ${owners.unread.join('s or ')}s, so the advice on them is general.`);
  if (workloads.some(({ state }) => state === 'observed'))
    notes.push('Under mode: observe a restart changes nothing: set mode: apply first.');
  const affected = workloads.reduce((sum, { changes, pods }) => sum + (changes.length > 0 ? pods.length : 0), 0);
  return { pods: { read, affected }, workloads, notes: [...notes, UNSEEN] };
}
