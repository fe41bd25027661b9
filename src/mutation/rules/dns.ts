import { readNdots } from '../../pod/values.ts';
import { warning } from '../../pod/warnings.ts';
import { append } from '../edits.ts';
import { isBarePod, lastApplied } from '../guards/bare-pods.ts';
import { usesClusterDns } from '../guards/search-line.ts';
import { type FoundName, findShortNames } from '../guards/short-names.ts';
import { findUnreadConfigMap, findUnreadNamespace } from '../guards/unread.ts';
import type { HeldBack, Rule, RuleResult } from '../rule.ts';
import type { Settings } from '../settings.ts';
import type { Subject } from '../types.ts';
import { type Applies, bySource, searches, withoutOtherNamespace } from './dns-searches.ts';

/** What the kubelet gives. No name needs more than it had without podwire. */
const KUBELET_NDOTS = 5;

const OPTIONS = ['spec', 'dnsConfig', 'options'];

const always: Applies = () => true;
const annotated: Applies = (source) => source === 'annotation';

/** Under `ndots:5` a look-up of an outside name first tries every search domain. */
export const dns: Rule = (subject, settings, containers) => {
  const { sources } = settings;
  if (!settings.dns.enabled && annotated(sources.dnsEnabled)) return [{ code: 'opted-out', source: 'annotation' }];
  if (isWindows(subject)) return [{ code: 'windows', source: 'spec' }];

  const limit = whyOnlyAnnotated(subject, settings);
  const applies = limit ? annotated : always;
  const results: RuleResult[] = limit ? [limit] : [];

  const applied = lastApplied(subject) !== undefined;
  const qualify = settings.dns.qualifyNames && (applied ? annotated : applies)(sources.qualifyNames);
  const { longest, edits } = findShortNames(subject, settings, containers, qualify);
  if (edits.length > 0) {
    const warnings = applied ? [warning('bare-pod-changed', 'a *.svc name')] : [];
    results.push({ code: 'names-qualified', source: sources.qualifyNames, edits, warnings });
  }

  const guards = { name: applies(sources.ndots) ? longest : undefined, unread: findUnreadConfigMap(containers) };
  const copy = withoutOtherNamespace(subject, settings);
  return results.concat(
    guardList(subject, 'options', applies, (counts) => [
      ...ndots(subject, settings, counts, guards),
      ...options(subject, settings, counts),
    ]),
    copy.results,
    copy.subject
      ? searches(copy.subject, settings, applies)
      : guardList(subject, 'searches', applies, (counts) => searches(subject, settings, counts)),
  );
};

/** Why the pod gets only what its own annotations ask for, if that is so. */
function whyOnlyAnnotated(subject: Subject, { dns, sources }: Settings): RuleResult | undefined {
  if (annotated(sources.dnsEnabled)) return undefined;
  if (!dns.enabled) return { code: 'opted-out', source: sources.dnsEnabled };
  if (!usesClusterDns(subject) || isForConsul(subject)) return { code: 'not-cluster-dns', source: 'spec' };
  return findUnreadNamespace(subject);
}

function isWindows({ pod: { spec } }: Subject): boolean {
  return (spec.os?.name ?? spec.nodeSelector?.['kubernetes.io/os']) === 'windows';
}

/** consul-k8s refuses a pod that has any `dnsConfig` when it is to redirect DNS. It reads the value as Go does. */
function isForConsul({ pod: { metadata } }: Subject): boolean {
  const key = 'consul.hashicorp.com/connect-inject';
  return /^(?:true|t|1)$/i.test(metadata?.annotations?.[key] ?? metadata?.labels?.[key] ?? '');
}

/** On a Pod with no owner, a list that the author filled gets only what the Pod's annotations ask for. */
function guardList(
  subject: Subject,
  list: 'options' | 'searches',
  applies: Applies,
  decide: (counts: Applies) => RuleResult[],
): RuleResult[] {
  const changes = (result: RuleResult): boolean => result.edits !== undefined;
  const wanted = decide(applies);
  if (!isBarePod(subject) || !subject.pod.spec.dnsConfig?.[list]?.length || !wanted.some(changes)) return wanted;

  const asked = decide(annotated);
  const field = `dnsConfig.${list}`;
  const warnings = [warning(asked.some(changes) ? 'bare-pod-changed' : 'bare-pod-kept', field)];
  return [...asked, { code: 'bare-pod', source: 'spec', detail: [field], warnings }];
}

interface NdotsGuards {
  name: FoundName | undefined;
  unread: HeldBack | undefined;
}

function ndots({ pod }: Subject, settings: Settings, applies: Applies, { name, unread }: NdotsGuards): RuleResult[] {
  const needed = name ? Math.min(name.dots + 1, KUBELET_NDOTS) : 0;
  const ifTooLow = (value: number): Partial<RuleResult> =>
    name && value < needed
      ? { evidence: name.evidence, neededNdots: needed, warnings: [warning('ndots-too-low', value, name)] }
      : {};

  const own = pod.spec.dnsConfig?.options?.findLast((option) => option.name === 'ndots');
  if (own) {
    const value = readNdots(own.value ?? '');
    if (value === undefined) return [{ code: 'ndots-kept', source: 'spec' }];
    return [{ code: 'ndots-kept', source: 'spec', detail: [`${value}`], ...ifTooLow(value) }];
  }

  const wanted = settings.dns.ndots;
  const source = settings.sources.ndots;
  if (!applies(source)) return [];
  const setTo = (value: number) => ({
    detail: [`${value}`],
    edits: [append(OPTIONS, [{ name: 'ndots', value: `${value}` }])],
  });
  if (annotated(source) || wanted >= KUBELET_NDOTS)
    return [{ code: 'ndots-set', source, ...setTo(wanted), ...ifTooLow(wanted) }];
  if (unread) return [unread];
  if (!name || wanted >= needed) return [{ code: 'ndots-set', source, ...setTo(wanted) }];

  const warnings = [warning('ndots-raised', needed, name)];
  return [
    { code: 'ndots-raised', source: 'spec', evidence: name.evidence, neededNdots: needed, ...setTo(needed), warnings },
  ];
}

function options({ pod }: Subject, settings: Settings, applies: Applies): RuleResult[] {
  const names = new Set(pod.spec.dnsConfig?.options?.map((option) => option.name));
  const added = settings.dns.options.filter(
    ({ value, source }) => applies(source) && !names.has(value.name) && names.add(value.name),
  );
  return bySource(added).map(({ source, values }) => ({
    code: 'options-added',
    source,
    detail: values.map((option) => option.name),
    edits: [append(OPTIONS, values)],
  }));
}
