// The part of the DNS rule that adds search domains.
import { type Setting, type SettingSource, withSource } from '../../config/profile.ts';
import { clusterSearches } from '../../pod/resolv-conf.ts';
import { warning } from '../../pod/warnings.ts';
import { append, remove } from '../edits.ts';
import { isBarePod } from '../guards/bare-pods.ts';
import { findOtherNamespace, isCopy } from '../guards/copied-pod.ts';
import { fitSearches, missingSearches } from '../guards/search-line.ts';
import type { RuleResult } from '../rule.ts';
import type { Settings } from '../settings.ts';
import type { Subject } from '../types.ts';

const SEARCHES = ['spec', 'dnsConfig', 'searches'];

/** Whether a setting from this place counts for the pod. */
export type Applies = (source: SettingSource) => boolean;

function wantedSearches({ namespace }: Subject, { dns, sources, clusterDomain }: Settings): Setting<string>[] {
  const completed = ({ value, source }: Setting<string>): Setting<string> => ({
    value: value === 'svc' || value.endsWith('.svc') ? `${value}.${clusterDomain}` : value,
    source,
  });
  const cluster = dns.clusterSuffixes ? clusterSearches(namespace, clusterDomain) : [];
  return withSource(cluster, sources.clusterSuffixes).concat(dns.searches.map(completed));
}

export function searches(subject: Subject, settings: Settings, applies: Applies): RuleResult[] {
  const wanted = wantedSearches(subject, settings).filter(({ source }) => applies(source));
  const { added, leftOut, warnings } = fitSearches(subject, missingSearches(subject, wanted));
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

/**
 * With its old namespace's domain, a copy of a wired pod would find that namespace's Services. `subject` is the pod
 * without it, where it is removed.
 */
export function withoutOtherNamespace(
  subject: Subject,
  settings: Settings,
): { results: RuleResult[]; subject?: Subject } {
  const { pod } = subject;
  const index = findOtherNamespace(subject, settings.clusterDomain);
  const domains = pod.spec.dnsConfig?.searches ?? [];
  const domain = index === undefined ? undefined : domains[index];
  if (index === undefined || !domain || wantedSearches(subject, settings).some(({ value }) => value === domain)) {
    return { results: [] };
  }

  const about = { source: 'spec', detail: [domain] } as const;
  if (!isCopy(subject)) {
    const warnings = [warning('other-namespace-kept', domain)];
    // What a controller's pod has comes from its template, which is the author's.
    return { results: isBarePod(subject) ? [{ code: 'other-namespace-kept', ...about, warnings }] : [] };
  }
  const edits = [remove([...SEARCHES, index])];
  const dnsConfig = { ...pod.spec.dnsConfig, searches: domains.toSpliced(index, 1) };
  return {
    results: [
      { code: 'other-namespace-removed', ...about, edits, warnings: [warning('other-namespace-removed', domain)] },
    ],
    subject: { ...subject, pod: { ...pod, spec: { ...pod.spec, dnsConfig } } },
  };
}

/** Each run of settings that have the same source. */
export function bySource<T>(settings: Setting<T>[]): { source: SettingSource; values: T[] }[] {
  const runs: { source: SettingSource; values: T[] }[] = [];
  for (const { source, value } of settings) {
    const run = runs.at(-1);
    if (run?.source === source) run.values.push(value);
    else runs.push({ source, values: [value] });
  }
  return runs;
}
