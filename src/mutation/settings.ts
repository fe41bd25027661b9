// Resolves precedence once: the pod's annotations, then its namespace's profile. Rules add only that the spec wins.

import { nearMiss, quote } from '../base/text.ts';
import { profileFor } from '../config/config.ts';
import type { Profile, SettingSource } from '../config/profile.ts';
import { ANNOTATIONS } from '../pod/annotations.ts';
import { containersOf, type PodContainer } from '../pod/containers.ts';
import { clusterSearches } from '../pod/resolv-conf.ts';
import type { Pod } from '../pod/schema.ts';
import type { ResolverOption } from '../pod/values.ts';
import { MAX_WARNINGS, type Warning, warning } from '../pod/warnings.ts';
import { serviceVariables } from '../service/variables.ts';
import { type Annotated, readAnnotations } from './annotations/read.ts';
import type { Subject } from './types.ts';

export interface Setting<T> {
  value: T;
  source: SettingSource;
}

export interface DnsSettings {
  /** `podwire.io/dns`: false for nothing, true for the whole rule whatever the pod's policy. */
  forced: boolean | undefined;
  ndots: Setting<number>;
  searches: Setting<string>[];
  options: Setting<ResolverOption>[];
  qualifyNames: Setting<boolean>;
}

export interface Settings {
  mode: Profile['mode'];
  /** The containers that are not skipped, init containers last. */
  containers: PodContainer[];
  clusterDomain: string;
  variables: Setting<readonly string[]>;
  nodeFacts: Profile['nodeFacts'];
  serviceLinks: Setting<boolean>;
  dns: DnsSettings;
  service: { variables: ReadonlyMap<string, string>; container: string | undefined };
  /** About annotations that could not be read. */
  warnings: Warning[];
}

const setting = <T>(asked: T | undefined, configured: T, source: SettingSource): Setting<T> =>
  asked === undefined ? { value: configured, source } : { value: asked, source: 'annotation' };

const each = <T>(values: readonly T[] | undefined, source: SettingSource): Setting<T>[] =>
  values?.map((value) => ({ value, source })) ?? [];

export function resolveSettings({ pod, namespace, config }: Pick<Subject, 'pod' | 'namespace' | 'config'>): Settings {
  const profile = profileFor(config, namespace);
  const annotations = pod.metadata?.annotations ?? {};
  const asked = readAnnotations(pod, profile);
  const service = serviceVariables(annotations);
  const skipped = new Set(asked.skipContainers);
  const clusterDomain = asked.clusterDomain ?? profile.clusterDomain;
  const containers = containersOf(pod).filter(
    ({ container: { name } }) => !profile.skipContainers.includes(name) && !skipped.has(name),
  );
  return {
    mode: profile.mode,
    containers,
    clusterDomain,
    variables: setting(asked.env, profile.env, profile.sources.env),
    nodeFacts: profile.nodeFacts,
    serviceLinks: setting(asked.serviceLinks, profile.serviceLinks, profile.sources.serviceLinks),
    dns: resolveDns(asked, profile, namespace, clusterDomain),
    service: { variables: service.variables, container: asked.serviceContainer },
    warnings: asked.warnings.concat(service.warnings, mistypedSkips(asked.skipContainers ?? [], containers, pod)),
  };
}

/** A name that no container has may be a sidecar's that comes later, so only one that nearly fits is warned of. */
function mistypedSkips(names: string[], containers: PodContainer[], pod: Pod): Warning[] {
  if (names.length === 0) return [];
  const present = new Set(containersOf(pod).map(({ container }) => container.name));
  return names
    .slice(0, MAX_WARNINGS)
    .flatMap((name) => (present.has(name) ? [] : notInPod(ANNOTATIONS.skipContainers, name, containers, nearMiss)));
}

/** The warning for an annotation that names no container, if `guess` can tell which of `containers` was meant. */
export function notInPod(key: string, name: string, containers: PodContainer[], guess: typeof nearMiss): Warning[] {
  // Each comparison costs the product of two lengths.
  const choices = containers.slice(0, 100).map(({ container }) => container.name.slice(0, 63));
  const meant = guess(name, choices);
  return meant ? [warning('bad-value', key, name, 'in this pod', `did you mean ${quote(meant, 20)}?`)] : [];
}

function resolveDns(
  asked: Annotated,
  { dns, sources }: Profile,
  namespace: string | undefined,
  domain: string,
): DnsSettings {
  const suffixes = setting(
    asked.clusterDomain === undefined ? undefined : true,
    dns.clusterSuffixes,
    sources.clusterSuffixes,
  );
  const completed = (search: string): string =>
    search === 'svc' || search.endsWith('.svc') ? `${search}.${domain}` : search;
  return {
    forced: asked.dns,
    ndots: setting(asked.ndots, dns.ndots, sources.ndots),
    searches: [
      ...each(suffixes.value ? clusterSearches(namespace, domain) : [], suffixes.source),
      ...each(asked.dnsSearches?.map(completed), 'annotation'),
      ...each(dns.searches.map(completed), sources.searches),
    ],
    options: [...each(asked.dnsOptions, 'annotation'), ...each(dns.options, sources.options)],
    qualifyNames: setting(asked.qualifyNames, dns.qualifyNames, sources.qualifyNames),
  };
}
