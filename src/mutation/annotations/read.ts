// A pod's annotations, read into what they ask for. A bad value costs one setting, or one item of a list.

import { clip } from '../../base/text.ts';
import type { Profile } from '../../config/profile.ts';
import { ANNOTATIONS, isPodwireKey, NODE_FACT_PREFIX, SERVICE_PREFIX } from '../../pod/annotations.ts';
import type { Pod } from '../../pod/schema.ts';
import { MAX_NDOTS, type Reader, type ResolverOption, readList, readNdots } from '../../pod/values.ts';
import { MAX_WARNINGS, type Warning, warning } from '../../pod/warnings.ts';
import { aContainer, aDomain, anOption, aSwitch, aVariable, nearestKey } from './readers.ts';

export interface Annotated {
  skipContainers?: string[];
  env?: string[];
  serviceLinks?: boolean;
  dns?: boolean;
  ndots?: number;
  clusterDomain?: string;
  dnsSearches?: string[];
  dnsOptions?: ResolverOption[];
  qualifyNames?: boolean;
  serviceContainer?: string;
  warnings: Warning[];
}

const KEYS: readonly string[] = Object.values(ANNOTATIONS);

/** Plain names replace the list; then `+` extends it and `-` trims it. */
function chooseVariables(items: string[], configured: readonly string[]): string[] {
  const signed = (sign: string): string[] => items.filter((item) => item[0] === sign).map((item) => item.slice(1));
  const plain = items.filter((item) => item[0] !== '+' && item[0] !== '-');
  const chosen = new Set([...(plain.length > 0 ? plain : configured), ...signed('+')]);
  for (const name of ['NONE', ...signed('-')]) chosen.delete(name);
  return [...chosen];
}

/** Of podwire's keys only `podwire.io/inject` is also a label. */
function labelWarnings({ metadata }: Pod): Warning[] {
  const labels = metadata?.labels ?? {};
  return Object.keys(labels)
    .filter(isPodwireKey)
    .slice(0, MAX_WARNINGS)
    .flatMap((key) => {
      if (key !== ANNOTATIONS.inject)
        return KEYS.includes(key) || key.startsWith(SERVICE_PREFIX) ? [warning('annotation-as-label', key)] : [];
      const text = labels[key] ?? '';
      return aSwitch.read(text) === undefined
        ? [warning('bad-value', key, text, 'enabled or disabled', aSwitch.advise?.(text) ?? 'ignored')]
        : [];
    });
}

export function readAnnotations(pod: Pod, profile: Profile): Annotated {
  const annotations = pod.metadata?.annotations ?? {};
  const keys = Object.keys(annotations).filter(isPodwireKey);
  const warnings = labelWarnings(pod);
  if (keys.length === 0) return { warnings };

  // Finding the nearest choice is costly, so it is not done for warnings that nobody will see.
  const hasRoom = (): boolean => warnings.length <= MAX_WARNINGS;
  function parse<T>(key: string, text: string, reader: Reader<T>): T | undefined {
    const value = reader.read(text);
    if (value === undefined && hasRoom())
      warnings.push(warning('bad-value', key, text, reader.expected, reader.advise?.(text) ?? 'left out'));
    return value;
  }
  const one = <T>(key: string, reader: Reader<T>): T | undefined =>
    key in annotations ? parse(key, annotations[key] ?? '', reader) : undefined;
  const list = <T>(key: string, reader: Reader<T>): T[] =>
    [...new Set(readList(annotations[key] ?? ''))].flatMap((item) => parse(key, item, reader) ?? []);

  for (const key of keys.sort()) {
    const known = KEYS.includes(key) || key.startsWith(SERVICE_PREFIX) || key.startsWith(NODE_FACT_PREFIX);
    if (!known && hasRoom()) warnings.push(warning('unknown-annotation', key, nearestKey(key, KEYS)));
  }

  one(ANNOTATIONS.inject, aSwitch);
  const variables = ANNOTATIONS.env in annotations ? list(ANNOTATIONS.env, aVariable(profile)) : [];
  const options = list(ANNOTATIONS.dnsOptions, anOption);
  const optionNdots = readNdots(options.findLast(({ name }) => name === 'ndots')?.value ?? '');
  const ndots = one(ANNOTATIONS.ndots, {
    read: readNdots,
    expected: `a number from 0 to ${MAX_NDOTS}`,
    advise: () => `using ${optionNdots ?? profile.dns.ndots}`,
  });
  return {
    skipContainers: list(ANNOTATIONS.skipContainers, aContainer),
    env: variables.length > 0 ? chooseVariables(variables, profile.env) : undefined,
    serviceLinks: one(ANNOTATIONS.serviceLinks, aSwitch),
    dns: one(ANNOTATIONS.dns, aSwitch),
    ndots: ndots ?? optionNdots,
    clusterDomain: one(ANNOTATIONS.clusterDomain, {
      ...aDomain,
      advise: () => `using ${clip(profile.clusterDomain, 32)}`,
    }),
    dnsSearches: list(ANNOTATIONS.dnsSearches, aDomain),
    dnsOptions: options.filter(({ name }) => name !== 'ndots'),
    qualifyNames: one(ANNOTATIONS.qualifyNames, aSwitch),
    serviceContainer: one(ANNOTATIONS.serviceContainer, aContainer),
    warnings,
  };
}
