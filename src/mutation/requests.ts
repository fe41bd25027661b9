// A pod's annotations, read into what they ask for. A bad value costs one setting, or one item of a list.
import { knownVariables } from '../config/config.ts';
import type { Profile } from '../config/profile.ts';
import { ANNOTATIONS, isPodwireKey, NODE_FACT_PREFIX, SERVICE_PREFIX } from '../pod/annotations.ts';
import { clip, nearest } from '../pod/text.ts';
import type { StringMap } from '../pod/types.ts';
import {
  MAX_NDOTS,
  type ResolverOption,
  readDomain,
  readList,
  readNdots,
  readOption,
  readSwitch,
  SWITCH_WORDS,
} from '../pod/values.ts';
import { MAX_WARNINGS, type Warning, warning } from '../pod/warnings.ts';

export interface Requests {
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

/** How to read one value, and what to say of a bad one. */
interface Reader<T> {
  read(text: string): T | undefined;
  expected: string;
  advise(text: string): string;
}

const KEYS: readonly string[] = Object.values(ANNOTATIONS);

const leftOut = (): string => 'left out';

const aSwitch: Reader<boolean> = {
  read: readSwitch,
  expected: 'true or false',
  advise: (text) => `did you mean "${nearest(text, SWITCH_WORDS)}"?`,
};

const aContainer: Reader<string> = {
  read: (text) => /^[a-z0-9][a-z0-9-]{0,62}$/.exec(text.trim().toLowerCase())?.[0],
  expected: "a container's name",
  advise: leftOut,
};

const aSearch: Reader<string> = { read: readDomain, expected: 'a domain name', advise: leftOut };

const anOption: Reader<ResolverOption> = {
  read(text) {
    const option = readOption(text);
    return option?.name === 'ndots' && readNdots(option.value ?? '') === undefined ? undefined : option;
  },
  expected: 'an option such as edns0 or timeout:2',
  advise: leftOut,
};

/** An item of `podwire.io/env`, in upper case: `NAME`, `+NAME`, `-NAME` or `NONE`. */
function aVariable(profile: Profile): Reader<string> {
  const known = knownVariables(profile);
  const name = (text: string): string => text.replace(/^[+-]/, '').toUpperCase();
  return {
    read: (text) => (known.has(name(text)) || text.toUpperCase() === 'NONE' ? text.toUpperCase() : undefined),
    expected: 'a known variable',
    advise: (text) => `did you mean ${nearest(name(text), [...known, 'none'])}?`,
  };
}

/** Plain names replace the list; then `+` extends it and `-` trims it. */
function chooseVariables(items: string[], configured: readonly string[]): string[] {
  const signed = (sign: string): string[] => items.filter((item) => item[0] === sign).map((item) => item.slice(1));
  const plain = items.filter((item) => item[0] !== '+' && item[0] !== '-');
  const chosen = new Set([...(plain.length > 0 ? plain : configured), ...signed('+')]);
  for (const name of ['NONE', ...signed('-')]) chosen.delete(name);
  return [...chosen];
}

export function readRequests(annotations: StringMap, profile: Profile): Requests {
  const keys = Object.keys(annotations).filter(isPodwireKey);
  const warnings: Warning[] = [];
  if (keys.length === 0) return { warnings };

  // Finding the nearest choice is costly, so it is not done for warnings that nobody will see.
  const hasRoom = (): boolean => warnings.length <= MAX_WARNINGS;
  function parse<T>(key: string, text: string, reader: Reader<T>): T | undefined {
    const value = reader.read(text);
    if (value === undefined && hasRoom())
      warnings.push(warning('bad-value', key, text, reader.expected, reader.advise(text)));
    return value;
  }
  const one = <T>(key: string, reader: Reader<T>): T | undefined =>
    key in annotations ? parse(key, annotations[key] ?? '', reader) : undefined;
  const list = <T>(key: string, reader: Reader<T>): T[] =>
    [...new Set(readList(annotations[key] ?? ''))].flatMap((item) => parse(key, item, reader) ?? []);

  for (const key of keys.sort()) {
    const known = KEYS.includes(key) || key.startsWith(SERVICE_PREFIX) || key.startsWith(NODE_FACT_PREFIX);
    if (!known && hasRoom()) warnings.push(warning('unknown-annotation', key, nearestKey(key)));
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
      ...aSearch,
      advise: () => `using ${clip(profile.clusterDomain, 32)}`,
    }),
    dnsSearches: list(ANNOTATIONS.dnsSearches, aSearch),
    dnsOptions: options.filter(({ name }) => name !== 'ndots'),
    qualifyNames: one(ANNOTATIONS.qualifyNames, aSwitch),
    serviceContainer: one(ANNOTATIONS.serviceContainer, aContainer),
    warnings,
  };
}

function nearestKey(key: string): string {
  // Any name is valid under the service prefix, so that is a choice only where the prefix is what went wrong.
  const asService = /^podwire/i.test(key) ? [] : [SERVICE_PREFIX + key.slice(key.indexOf('/') + 1, 100)];
  return nearest(key, [...KEYS, ...asService]) ?? '';
}
