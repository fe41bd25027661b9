// The result of an audit, as `-o json` prints it.
import { counted } from '../base/text.ts';
import { type FixTarget, fixFor, type Restart, restartOf } from '../cluster/fixes.ts';
import { type Kubectl, relabel } from '../cluster/kubectl.ts';
import type { Scope } from '../cluster/scope.ts';
import { withOptInLabel } from '../cluster/selection.ts';
import type { Controllers } from '../cluster/workloads.ts';
import { noteOnSvcZone } from '../dns/svc-zone.ts';
import type { Finding } from './findings.ts';
import type { Risk } from './risks.ts';

export type Verdict = 'at-risk' | 'guarded' | 'clean';

export interface ReportedRisk extends Pick<Risk, 'code' | 'where' | 'message'> {
  fix: string;
}

export interface Workload extends Omit<Finding, 'risks' | 'affected' | 'usesSecrets' | 'svcZoneWouldHelp'> {
  verdict: Verdict;
  risks: ReportedRisk[];
  restart: Restart;
}

/** `unread` counts the workloads that use something that could not be read; none of them is `clean`. */
export type Counts = Record<Verdict | 'workloads' | 'unread', number>;

export interface Report {
  /** The running pods that were read, and those that podwire would change. */
  pods: { read: number; affected: number };
  totals: Counts & { namespaces: ({ namespace: string } & Counts)[] };
  notes: string[];
  /** Those that would change, or are at risk. */
  workloads: Workload[];
  /** The others that there is something to say about. */
  unchanged: Workload[];
}

interface ReportContext {
  scope: Scope;
  controllers: Controllers;
  options: { namespace: string | undefined; assumeEnabled: boolean; selector: unknown; kubectl: Kubectl };
}

export const withFixes = (risks: readonly Risk[], target: FixTarget, kubectl: Kubectl): ReportedRisk[] =>
  risks.map(({ code, where, message, annotation }) => ({
    code,
    where,
    message,
    fix: fixFor(target, annotation, kubectl),
  }));

function toWorkload(finding: Finding, { controllers, options: { kubectl } }: ReportContext): Workload {
  const {
    risks,
    affected: _affected,
    usesSecrets: _usesSecrets,
    svcZoneWouldHelp: _svcZoneWouldHelp,
    ...reported
  } = finding;
  const target = { ...finding, controller: controllers.get(finding) };
  const isGuarded = finding.heldBack.length + finding.unread.length > 0;
  return {
    ...reported,
    verdict: risks.length > 0 ? 'at-risk' : isGuarded ? 'guarded' : 'clean',
    risks: withFixes(risks, target, kubectl),
    restart: restartOf(target, kubectl),
  };
}

function count(workloads: Workload[]): Counts {
  const counts = { workloads: workloads.length, 'at-risk': 0, guarded: 0, clean: 0, unread: 0 };
  for (const { verdict, unread } of workloads) {
    counts[verdict]++;
    if (unread.length > 0) counts.unread++;
  }
  return counts;
}

export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): [string, T[]][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups];
}

function notesOnOptIn(findings: Finding[], { scope, options }: ReportContext): string[] {
  const { namespaces, selected } = scope;
  const own = namespaces.get(options.namespace ?? '');
  if (own) {
    const { name } = own.metadata;
    if (selected(own)) return [];
    if (!selected(withOptInLabel(own))) return [`${name} is never selected, whatever its label.`];
    return [
      `${name} is not opted in; this is what would change if it were. Before a restart: ${relabel(options.kubectl, name)}`,
    ];
  }
  if (findings.some(({ state }) => state === 'not-opted-in')) {
    return [
      `This includes namespaces that are not opted in yet. Before a restart there: ${relabel(options.kubectl, 'NAME')}`,
    ];
  }
  if (options.assumeEnabled || findings.length > 0 || [...namespaces.values()].some((one) => selected(one))) return [];
  return ['No namespace is opted in, so nothing was audited. To see what would happen, add --assume-enabled.'];
}

export const noteOnForbiddenKinds = ({ forbidden }: Controllers): string[] =>
  forbidden.length > 0
    ? [
        `You may not list ${forbidden.join('s or ')}s, so those without a pod are missed, and the advice on the others is general.`,
      ]
    : [];

function notesOnGaps(findings: Finding[], { scope, controllers }: ReportContext): string[] {
  const notes = noteOnForbiddenKinds(controllers);
  const unread = findings.filter((one) => one.unread.length > 0);
  const objects = new Set(unread.flatMap(({ namespace, unread }) => unread.map((name) => `${namespace}/${name}`)));
  if (unread.length > 0) {
    notes.push(
      `${counted(objects.size, 'object')} used by ${counted(unread.length, 'workload')} could not be read; such a workload counts as guarded, but may be at risk.`,
    );
  }
  const withSecrets = scope.secrets ? 0 : findings.filter(({ usesSecrets }) => usesSecrets).length;
  if (withSecrets > 0) notes.push(`The Secrets of ${counted(withSecrets, 'workload')} were not read: add --secrets.`);
  return notes;
}

const UNSEEN = 'audit cannot see what only an image or a program holds. If a pod fails, run podwire explain on it.';

export function toReport(findings: Finding[], read: number, context: ReportContext): Report {
  const all = findings.map((finding) => toWorkload(finding, context));
  const isListed = ({ pods, changes, risks }: Workload): boolean => pods.length + changes.length + risks.length > 0;
  const isNotable = ({ verdict, warnings, addedAtAdmission }: Workload): boolean =>
    verdict !== 'clean' || warnings.length + addedAtAdmission.length > 0;
  const isObserved = all.some(({ state, changes }) => state === 'observed' && changes.length > 0);
  const namespaces = groupBy(all, ({ namespace }) => namespace).map(([namespace, own]) => ({
    namespace,
    ...count(own),
  }));
  return {
    pods: { read, affected: findings.reduce((sum, { affected }) => sum + affected, 0) },
    totals: { ...count(all), namespaces },
    notes: [
      ...context.scope.notes,
      ...notesOnOptIn(findings, context),
      ...notesOnGaps(findings, context),
      ...noteOnSvcZone(findings.filter(({ svcZoneWouldHelp }) => svcZoneWouldHelp).length),
      ...(isObserved ? ['Under mode: observe a restart changes nothing: set mode: apply first.'] : []),
      UNSEEN,
    ],
    workloads: all.filter(isListed),
    unchanged: all.filter((workload) => !isListed(workload) && isNotable(workload)),
  };
}
