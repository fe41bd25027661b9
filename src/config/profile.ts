import { type NodeFact } from '../pod/node.ts';
import type { Resolver } from '../pod/resolv-conf.ts';
import { type ResolverOption, splitOption, tidyDomain } from '../pod/values.ts';
import { NODE_FACTS } from '../pod/variables.ts';
import type { Layer } from './schema.ts';

/** Where a setting came from, in order of precedence. */
export type SettingSource = 'spec' | 'annotation' | 'namespace' | 'configuration' | 'default';

/** The configuration as it holds in one namespace, with nothing left open. */
export interface Profile {
  mode: 'apply' | 'observe';
  clusterDomain: string;
  env: readonly string[];
  skipContainers: readonly string[];
  serviceLinks: boolean;
  dns: {
    ndots: number;
    clusterSuffixes: boolean;
    searches: readonly string[];
    options: readonly ResolverOption[];
    qualifyNames: boolean;
  };
  /** `facts` has the built-in ones and the configured labels, by variable. */
  nodeFacts: { enabled: boolean; facts: ReadonlyMap<string, NodeFact> };
  register: { allowedNames: readonly string[] };
  sources: Record<'env' | 'serviceLinks' | keyof Profile['dns'], SettingSource>;
}

export function defaultProfile(resolver: Resolver): Profile {
  return {
    mode: 'apply',
    clusterDomain: resolver.clusterDomain ?? 'cluster.local',
    env: ['POD_IP', 'NODE_IP', 'NODE_NAME'],
    skipContainers: ['istio-proxy', 'istio-init', 'istio-validation', 'linkerd-proxy', 'linkerd-init'],
    serviceLinks: false,
    dns: { ndots: 2, clusterSuffixes: true, searches: [], options: [], qualifyNames: false },
    nodeFacts: { enabled: false, facts: NODE_FACTS },
    register: { allowedNames: ['*'] },
    sources: {
      env: 'default',
      serviceLinks: 'default',
      ndots: 'default',
      clusterSuffixes: 'default',
      searches: 'default',
      options: 'default',
      qualifyNames: 'default',
    },
  };
}

/** `base` with the keys of `layer` that hold a value. */
function merge<T extends object>(base: T, layer: { [Key in keyof T]?: T[Key] | null }): T {
  return {
    ...base,
    ...Object.fromEntries(Object.entries(layer).filter(([key, value]) => key in base && value != null)),
  };
}

/** Maps merge key by key; a list replaces. */
export function withLayer(base: Profile, layer: Layer, source: SettingSource): Profile {
  const dns = layer.dns ?? {};
  const given = Object.entries({ ...layer, ...dns }).filter(([, value]) => value != null);
  const labels = Object.entries(layer.nodeFacts?.labels ?? {}).map(
    ([name, label]) => [name.toUpperCase(), { label }] as const,
  );
  return merge(base, {
    mode: layer.mode,
    clusterDomain: layer.clusterDomain && tidyDomain(layer.clusterDomain),
    env: layer.env && [...new Set(layer.env.map((name) => name.toUpperCase()))],
    skipContainers: layer.skipContainers?.map((name) => name.toLowerCase()),
    serviceLinks: layer.serviceLinks,
    dns: merge(base.dns, { ...dns, searches: dns.searches?.map(tidyDomain), options: dns.options?.map(splitOption) }),
    nodeFacts: merge(base.nodeFacts, {
      enabled: layer.nodeFacts?.enabled,
      facts: new Map([...base.nodeFacts.facts, ...labels]),
    }),
    register: merge(base.register, layer.register ?? {}),
    sources: merge(base.sources, Object.fromEntries(given.map(([key]) => [key, source]))),
  });
}
