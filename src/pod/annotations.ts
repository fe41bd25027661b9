// The annotations that podwire reads. A test holds docs/annotations.md to this table.

import { INJECT } from './opt-in.ts';
import type { Maybe, StringMap } from './schema.ts';

export const ANNOTATIONS = {
  inject: INJECT,
  mode: 'podwire.io/mode',
  skipContainers: 'podwire.io/skip-containers',
  env: 'podwire.io/env',
  serviceLinks: 'podwire.io/service-links',
  linkServices: 'podwire.io/link-services',
  dns: 'podwire.io/dns',
  ndots: 'podwire.io/ndots',
  clusterDomain: 'podwire.io/cluster-domain',
  dnsSearches: 'podwire.io/dns-searches',
  dnsOptions: 'podwire.io/dns-options',
  qualifyNames: 'podwire.io/qualify-names',
  serviceContainer: 'podwire.io/service-container',
  registerAddress: 'podwire.io/register-address',
  weight: 'podwire.io/weight',
} as const;

/** Those that a Namespace takes, as defaults for its pods. */
export const NAMESPACE_ANNOTATIONS: readonly string[] = [
  ANNOTATIONS.mode,
  ANNOTATIONS.skipContainers,
  ANNOTATIONS.env,
  ANNOTATIONS.serviceLinks,
  ANNOTATIONS.dns,
  ANNOTATIONS.ndots,
  ANNOTATIONS.clusterDomain,
  ANNOTATIONS.dnsSearches,
  ANNOTATIONS.dnsOptions,
  ANNOTATIONS.qualifyNames,
];

export const SERVICE_PREFIX = 'service.podwire.io/';

/** Written by podwire, never by a pod's author. */
export const NODE_FACT_PREFIX = 'node.podwire.io/';

/** Whether a key is meant for podwire, even if mistyped, as `services.podwire.io/name` is. */
export const isPodwireKey = (key: string): boolean => /(?:^|\.)podwire\.io\//i.test(key);

/** The API's limit on the keys and values of an object's annotations together. */
export const MAX_ANNOTATION_BYTES = 256 * 1024;

export const annotationBytes = (annotations: Maybe<StringMap>): number =>
  Object.entries(annotations ?? {}).reduce((sum, [key, text]) => sum + Buffer.byteLength(key + (text ?? '')), 0);
