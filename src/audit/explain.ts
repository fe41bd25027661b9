// What podwire did to one pod or workload, and whether that is why it fails. It changes nothing.
import { InputError } from '../base/errors.ts';
import { quote } from '../base/text.ts';
import { failuresOf } from '../cluster/failures.ts';
import type { Kubectl } from '../cluster/kubectl.ts';
import { type ClusterPod, type Named, readPods, unless } from '../cluster/objects.ts';
import { describeItem, NDOTS } from '../cluster/wiring.ts';
import {
  CONTROLLER_KINDS,
  type Controllers,
  ownerOf,
  readControllers,
  templateOf,
  type WorkloadRef,
  workloadKey,
} from '../cluster/workloads.ts';
import { type KubeClient, path } from '../kube/client.ts';
import { type Decision, explain as explainDecision, isGuard } from '../mutation/decisions.ts';
import { INJECT, optOut } from '../pod/opt-in.ts';
import type { Pod } from '../pod/schema.ts';
import { type Assessment, assessTemplate, type Comparison, comparePod, describeDecision } from './assess.ts';
import { fixFor } from './fixes.ts';
import { noteOnForbiddenKinds, type ReportedRisk, withFixes } from './report.ts';
import { readScope, type Scope, type ScopeOptions } from './scope.ts';
import { findSuspects, type Suspect } from './suspects.ts';

export interface ExplainOptions extends ScopeOptions {
  namespace: string;
  kubectl: Kubectl;
}

interface ReportedDecision {
  rule: string;
  code: string;
  source: string | null;
  message: string;
}

export interface Explanation extends WorkloadRef {
  /** The pod that was examined: one that is failing if there is any, and otherwise the newest. */
  pod: string | null;
  failing: { container: string; reason: string }[];
  /** What podwire did to that pod. */
  changes: ReportedDecision[];
  heldBack: ReportedDecision[];
  /** What admission added, but today's configuration would not. */
  addedAtAdmission: string[];
  /** `changes` lists what it would get that this pod lacks. */
  newPod: { differs: boolean; changes: string[] };
  warnings: string[];
  risks: ReportedRisk[];
  suspects: Suspect[];
  /** For a failing pod with no suspect: the command that gives it none of podwire's changes. */
  ruleOut: string | null;
  notes: string[];
}

const KINDS = [{ kind: 'Pod', apiVersion: 'v1', shortName: 'po' }, ...CONTROLLER_KINDS];

/** `KIND/NAME` as kubectl takes it: `deploy/web`, `Deployments/web`, `deployment.apps/web`. */
export function parseTarget(text: string): Pick<WorkloadRef, 'kind' | 'name'> {
  const [, typed = '', group, name = ''] = /^([a-z]+)(?:\.([a-z]+))?\/([^/]+)$/i.exec(text) ?? [];
  const found = KINDS.find(
    ({ kind, apiVersion, shortName }) =>
      [kind.toLowerCase(), `${kind.toLowerCase()}s`, shortName].includes(typed.toLowerCase()) &&
      (group === undefined || apiVersion.startsWith(`${group}/`)),
  );
  if (found) return { kind: found.kind, name };
  const kinds = KINDS.map(({ kind }) => kind.toLowerCase()).join(', ');
  throw new InputError(`${quote(text, 80)} is not KIND/NAME, such as pod/web-0; the kinds are ${kinds}`);
}

/** Of a workload's pods, finished ones included: a CronJob's failure is in one of those. */
async function readOwnPods(client: KubeClient, target: WorkloadRef, controllers: Controllers): Promise<ClusterPod[]> {
  const { namespace, kind, name } = target;
  if (kind === 'Pod') {
    const pod = await unless([404], client.get<ClusterPod>(path`/api/v1/namespaces/${namespace}/pods/${name}`));
    return pod ? [pod] : [];
  }
  const isOwn = (pod: ClusterPod): boolean =>
    [ownerOf(pod.metadata), controllers.workloadOf(pod)].some((one) => one && workloadKey(one) === workloadKey(target));
  const pods: ClusterPod[] = [];
  for await (const page of readPods(client, namespace)) pods.push(...page.filter(isOwn));
  return pods;
}

/** A pod that ended in failure counts only if it is the newest: otherwise a later one has taken its place. */
function choosePod(pods: ClusterPod[]): ClusterPod | undefined {
  const created = ({ metadata }: Named): string => metadata.creationTimestamp ?? '';
  const [newest, ...older] = pods.toSorted((a, b) => created(b).localeCompare(created(a)));
  const current = newest ? [newest, ...older.filter(({ status }) => status?.phase !== 'Failed')] : [];
  return (
    current.find((pod) => failuresOf(pod).some(({ crashed }) => crashed)) ??
    current.find((pod) => failuresOf(pod).length > 0) ??
    newest
  );
}

const isHeldBack = (decision: Decision): boolean =>
  isGuard(decision) || ['set-by-env-from', 'source-missing'].includes(decision.code);

const report = (decision: Decision): ReportedDecision => ({
  rule: decision.rule,
  code: decision.code,
  source: decision.source ?? null,
  message: explainDecision(decision),
});

/** The decisions that the pod shows the result of, each narrowed to the part that it has. */
function appliedDecisions({ expected, lacking, outdated, wired }: Comparison): Decision[] {
  const differing = [...outdated.values()].map(({ name }) => name);
  return expected.mutation.decisions.flatMap((decision) => {
    const { rule, code, changed, detail = [] } = decision;
    if (!changed) return [];
    if (code.startsWith('ndots-')) return wired.get(NDOTS)?.value === expected.added.get(NDOTS)?.value ? decision : [];
    const lacked = lacking.filter((one) => one.rule === rule && one.code === code);
    if (detail.length === 0) return lacked.length > 0 ? [] : decision;
    const had = detail.filter((name) => !differing.includes(name) && !lacked.some((one) => one.detail?.includes(name)));
    return had.length > 0 ? { ...decision, detail: had } : [];
  });
}

function whyLeftAlone(scope: Scope, namespace: Named, pod: Pod, { expected }: Assessment): string | undefined {
  const optedOutBy = optOut(pod.metadata);
  if (optedOutBy) return `podwire leaves new pods alone: they opt out by the ${optedOutBy} ${INJECT}.`;
  if (!scope.selected(namespace, pod))
    return `podwire is not called for new pods; for the reason, run podwire doctor -n ${namespace.metadata.name}.`;
  return expected.mutation.withheld.length > 0 ? 'podwire changes no new pod here: it has mode: observe.' : undefined;
}

function notesOnReading(scope: Scope, { unread, usesSecrets }: Assessment): string[] {
  return [
    ...(unread.length > 0
      ? [`You may not read ${unread.join(', ')}, so podwire may hold back more than is shown.`]
      : []),
    ...(usesSecrets && !scope.secrets ? ['Its Secrets were not read: add --secrets.'] : []),
  ];
}

type Wired = Pick<Explanation, 'changes' | 'addedAtAdmission' | 'newPod'>;

function describeWiring(next: Assessment, comparison: Comparison | undefined, isLeftAlone: boolean): Wired {
  if (!comparison) {
    const changes = isLeftAlone
      ? []
      : next.expected.mutation.decisions.filter(({ changed }) => changed).map(describeDecision);
    return { changes: [], addedAtAdmission: [], newPod: { differs: changes.length > 0, changes } };
  }
  if (isLeftAlone) {
    const addedAtAdmission = [...new Set([...comparison.wired.values()].map(describeItem))];
    return { changes: [], addedAtAdmission, newPod: { differs: false, changes: [] } };
  }
  const { changes, addedAtAdmission, runningRisks } = comparison;
  return {
    changes: appliedDecisions(comparison).map(report),
    addedAtAdmission,
    newPod: { differs: changes.length + runningRisks.length > 0, changes },
  };
}

async function findTarget(client: KubeClient, target: WorkloadRef) {
  const { namespace, kind, name } = target;
  const controllers = await readControllers(client, namespace, { keepRetired: true });
  const pods = await readOwnPods(client, target, controllers);
  const pod = choosePod(pods);
  const workload = pod ? controllers.workloadOf(pod) : target;
  const controller = controllers.get(workload);
  if (pod || controller)
    return { controllers, pod, fixTarget: { ...workload, controller, pods: pod ? [pod.metadata.name] : [] } };
  const problem = controllers.forbidden.includes(kind)
    ? `you may not list ${kind}s`
    : `there is no ${kind} ${quote(name, 253)}`;
  throw new InputError(`${problem} in the namespace ${namespace}`);
}

export async function explain(client: KubeClient, text: string, options: ExplainOptions): Promise<Explanation> {
  const { kubectl } = options;
  const target = { namespace: options.namespace, ...parseTarget(text) };
  const scope = await readScope(client, options);
  const namespace = scope.namespaces.get(target.namespace) ?? { metadata: { name: target.namespace } };
  const { controllers, pod, fixTarget } = await findTarget(client, target);

  const template = templateOf(fixTarget.controller);
  const comparison = pod && (await comparePod(scope, namespace, pod, controllers.templateFor(pod)));
  const next = template ? await assessTemplate(scope, namespace, template) : comparison;
  const subject = pod ?? template?.pod;
  const assessment = comparison ?? next;
  if (!subject || !assessment || !next) throw new InputError(`${text} has no pod and no template`);

  const leftAlone = whyLeftAlone(scope, namespace, subject, assessment);
  const wiring = describeWiring(next, comparison, leftAlone !== undefined);
  const notes = [
    ...scope.notes,
    ...noteOnForbiddenKinds(controllers),
    ...notesOnReading(scope, assessment),
    ...(leftAlone ? [leftAlone] : []),
  ];
  const failing = pod ? failuresOf(pod) : [];
  const search = { client, scope, kubectl, fixTarget, isLeftAlone: leftAlone !== undefined, notes };
  const suspects = pod && comparison && failing.length > 0 ? await findSuspects(search, pod, comparison) : [];
  const mayBeTheCause =
    failing.length > 0 && suspects.length === 0 && wiring.changes.length + wiring.addedAtAdmission.length > 0;
  return {
    ...target,
    pod: pod?.metadata.name ?? null,
    failing: failing.map(({ container, reason }) => ({ container, reason })),
    ...wiring,
    heldBack: leftAlone ? [] : assessment.expected.mutation.decisions.filter(isHeldBack).map(report),
    warnings: assessment.warnings.map(({ code, message }) => `${message} [${code}]`),
    risks: withFixes([...next.risks, ...(comparison?.runningRisks ?? [])], fixTarget, kubectl),
    suspects,
    ruleOut: mayBeTheCause ? fixFor(fixTarget, { key: INJECT, value: 'false' }, kubectl) : null,
    notes,
  };
}
