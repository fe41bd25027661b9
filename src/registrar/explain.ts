// What `register` would make of a manifest, for `preview --explain`.

import { isRecord } from '../base/shape.ts';
import { clip } from '../base/text.ts';
import type { Config } from '../config/config.ts';
import type { PodService } from '../mutation/pod-services.ts';
import type { NamespaceSummary } from '../pod/namespace.ts';
import { optOut } from '../pod/opt-in.ts';
import { asObject } from '../pod/schema.ts';
import { findPod } from '../pod/workloads.ts';
import { type DescribedServices, servicesOf } from './source/services.ts';
import { type LiveService, type Summary, summarizePod, summarizeService } from './source/summaries.ts';

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Nothing has checked a Service's manifest, so only what has the right type is taken. */
function readService(object: Record<string, unknown>, at: readonly PropertyKey[]): LiveService {
  const { type, ports, externalIPs, clusterIP } = isRecord(object.spec) ? object.spec : {};
  return {
    metadata: asObject(object, at).metadata ?? {},
    spec: {
      type: typeof type === 'string' ? type : undefined,
      clusterIP: typeof clusterIP === 'string' ? clusterIP : undefined,
      ports: listOf(ports).filter(isRecord),
      externalIPs: listOf(externalIPs).filter((address) => typeof address === 'string'),
    },
  };
}

function summarize(
  object: Record<string, unknown>,
  namespace: string | undefined,
  at: readonly PropertyKey[],
): Summary | undefined {
  if (object.apiVersion === 'v1' && object.kind === 'Service') {
    const service = readService(object, at);
    return summarizeService({ ...service, metadata: { ...service.metadata, namespace } });
  }
  const pod = findPod(object, at)?.pod;
  return pod && summarizePod({ metadata: { ...pod.metadata, namespace }, spec: pod.spec }, false);
}

const PLACES = {
  pod: "the pod's address",
  host: "the node's address",
  external: "each of the Service's outside addresses",
  'cluster-ip': "the Service's cluster IP",
};

function describe(service: PodService, { address, weight }: DescribedServices): string {
  const { name, port, host, protocol, tags, meta, check } = service;
  const details = [
    `${clip(name, 128)} at ${PLACES[address]}, port ${host?.port ?? port}/${protocol}`,
    weight && `weight ${weight}`,
    tags.length > 0 && `tags ${clip(tags.join(', '), 200)}`,
    meta.size > 0 && `metadata ${clip([...meta].map((pair) => pair.join('=')).join(', '), 200)}`,
    check &&
      `check ${check.kind}${'path' in check ? ` ${clip(check.path, 100)}` : ''}${check.port ? ` on port ${check.port}` : ''}`,
  ];
  return details.filter(Boolean).join('; ');
}

/**
 * One printable line for each entry that any object would give, and one for each thing left out. Both are empty for
 * an object with no `service.podwire.io/` annotation, or that opts out. Throws a ShapeError.
 */
export function explainEntries(
  object: Record<string, unknown>,
  namespace: string | undefined,
  config: Config,
  at: readonly PropertyKey[] = [],
  namespaceSummary?: NamespaceSummary,
): { entries: string[]; problems: string[] } {
  const summary = summarize(object, namespace, at);
  if (!summary || optOut(summary.metadata)) return { entries: [], problems: [] };
  const described = servicesOf(summary, { config, fromEnv: false, namespace: namespaceSummary });
  return {
    entries: described.services.map((service) => describe(service, described)),
    problems: described.problems.map(({ message }) => message),
  };
}
