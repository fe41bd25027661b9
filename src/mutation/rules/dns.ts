import type { SettingSource } from '../../config/profile.ts';
import { readNdots } from '../../pod/values.ts';
import { type Warning, warning } from '../../pod/warnings.ts';
import { append } from '../edits.ts';
import { isBarePod, lastApplied } from '../guards/bare-pods.ts';
import type { ShortName } from '../guards/name-scan.ts';
import { fitSearches, missingSearches, usesClusterDns } from '../guards/search-line.ts';
import { findShortNamesInPod } from '../guards/short-names.ts';
import type { Rule, RuleResult } from '../rule.ts';
import type { Setting, Settings } from '../settings.ts';
import type { Subject } from '../types.ts';

/** What the kubelet gives. No name needs more than it had without podwire. */
const KUBELET_NDOTS = 5;

const OPTIONS = ['spec', 'dnsConfig', 'options'];
const SEARCHES = ['spec', 'dnsConfig', 'searches'];

/** Tells the settings that count for this pod. */
type Applies = (setting: Setting<unknown>) => boolean;

const always: Applies = () => true;
const annotated: Applies = ({ source }) => source === 'annotation';

/** Under `ndots:5` a look-up of an outside name first tries every search domain. */
export const dns: Rule = (subject, settings) => {
  if (settings.dns.forced === false) return [{ code: 'opted-out', source: 'annotation' }];
  if (isWindows(subject)) return [{ code: 'windows', source: 'spec' }];

  const whole = settings.dns.forced ?? (usesClusterDns(subject) && !isForConsul(subject));
  const applies = whole ? always : annotated;
  const results: RuleResult[] = whole ? [] : [{ code: 'not-cluster-dns', source: 'spec' }];

  const { qualifyNames } = settings.dns;
  const applied = lastApplied(subject) !== undefined;
  const qualify = qualifyNames.value && (applied ? annotated : applies)(qualifyNames);
  const { longest, edits } = findShortNamesInPod(settings, subject.namespace, qualify);
  if (edits.length > 0) {
    const warnings = applied ? [warning('bare-pod-changed', 'a *.svc name')] : [];
    results.push({ code: 'names-qualified', source: qualifyNames.source, edits, warnings });
  }

  const atRisk = applies(settings.dns.ndots) ? longest : undefined;
  return results.concat(
    guardList(subject, 'options', applies, (counts) => [
      ...ndots(subject, settings, counts, atRisk),
      ...options(subject, settings, counts),
    ]),
    guardList(subject, 'searches', applies, (counts) => searches(subject, settings, counts)),
  );
};

function isWindows({ pod: { spec } }: Subject): boolean {
  return (spec.os?.name ?? spec.nodeSelector?.['kubernetes.io/os']) === 'windows';
}

/** consul-k8s refuses a pod that has any `dnsConfig` when it is to redirect DNS. It reads its mark as Go does. */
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

function ndots({ pod }: Subject, settings: Settings, applies: Applies, name: ShortName | undefined): RuleResult[] {
  const needed = name ? Math.min(name.dots + 1, KUBELET_NDOTS) : 0;
  const { written = '', endsInSvc = false } = name ?? {};
  const toQualify = { written, suffix: `${endsInSvc ? '' : '.svc'}.${settings.clusterDomain}`, certain: endsInSvc };
  const ifTooLow = (value: number): Warning[] => (value < needed ? [warning('ndots-too-low', value, toQualify)] : []);

  const own = pod.spec.dnsConfig?.options?.findLast((option) => option.name === 'ndots');
  if (own) {
    const value = readNdots(own.value ?? '');
    if (value === undefined) return [{ code: 'ndots-kept', source: 'spec' }];
    return [{ code: 'ndots-kept', source: 'spec', detail: [`${value}`], warnings: ifTooLow(value) }];
  }

  const setting = settings.dns.ndots;
  if (!applies(setting)) return [];
  const raise = setting.value < needed && !annotated(setting);
  const value = `${raise ? needed : setting.value}`;
  const edits = [append(OPTIONS, [{ name: 'ndots', value }])];
  return raise
    ? [
        {
          code: 'ndots-raised',
          source: 'spec',
          detail: [value],
          edits,
          warnings: [warning('ndots-raised', needed, toQualify)],
        },
      ]
    : [{ code: 'ndots-set', source: setting.source, detail: [value], edits, warnings: ifTooLow(setting.value) }];
}

function options({ pod }: Subject, settings: Settings, applies: Applies): RuleResult[] {
  const names = new Set(pod.spec.dnsConfig?.options?.map((option) => option.name));
  const added = settings.dns.options
    .filter(applies)
    .filter(({ value }) => !names.has(value.name) && names.add(value.name));
  return bySource(added).map(({ source, values }) => ({
    code: 'options-added',
    source,
    detail: values.map((option) => option.name),
    edits: [append(OPTIONS, values)],
  }));
}

function searches(subject: Subject, settings: Settings, applies: Applies): RuleResult[] {
  const missing = missingSearches(subject, settings.dns.searches.filter(applies));
  const { added, leftOut, warnings } = fitSearches(subject, missing);
  if (subject.namespace === undefined && added.some(({ value }) => value === `svc.${settings.clusterDomain}`)) {
    warnings.push(warning('namespace-unknown'));
  }
  const results = bySource(added).map(
    ({ source, values }): RuleResult => ({
      code: 'searches-added',
      source,
      detail: values,
      edits: [append(SEARCHES, values)],
    }),
  );
  if (leftOut.length > 0) results.push({ code: 'searches-left-out', detail: leftOut });
  const last = results.at(-1);
  if (last) last.warnings = warnings;
  return results;
}

/** Each run of settings that have the same source. */
function bySource<T>(settings: Setting<T>[]): { source: SettingSource; values: T[] }[] {
  const runs: { source: SettingSource; values: T[] }[] = [];
  for (const { source, value } of settings) {
    const run = runs.at(-1);
    if (run?.source === source) run.values.push(value);
    else runs.push({ source, values: [value] });
  }
  return runs;
}
