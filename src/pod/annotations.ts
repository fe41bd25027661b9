// The annotations that podwire reads. A test holds docs/annotations.md to this table.
import { INJECT } from './opt-in.ts';

export const ANNOTATIONS = {
  inject: INJECT,
  skipContainers: 'podwire.io/skip-containers',
  env: 'podwire.io/env',
  serviceLinks: 'podwire.io/service-links',
  dns: 'podwire.io/dns',
  ndots: 'podwire.io/ndots',
  clusterDomain: 'podwire.io/cluster-domain',
  dnsSearches: 'podwire.io/dns-searches',
  dnsOptions: 'podwire.io/dns-options',
  qualifyNames: 'podwire.io/qualify-names',
  serviceContainer: 'podwire.io/service-container',
} as const;

export const SERVICE_PREFIX = 'service.podwire.io/';

/** Written by podwire, never by a pod's author. */
export const NODE_FACT_PREFIX = 'node.podwire.io/';

/** Whether a key is meant for podwire, even if mistyped, as `services.podwire.io/name` is. */
export const isPodwireKey = (key: string): boolean => /(?:^|\.)podwire\.io\//i.test(key);

/** The API's limit on the keys and values of an object's annotations together. */
export const MAX_ANNOTATION_BYTES = 256 * 1024;
