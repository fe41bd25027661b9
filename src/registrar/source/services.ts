// The named ports that a Pod or a Service offers, whatever its addresses.

import { clip, matchesGlob, quote } from '../../base/text.ts';
import type { Config } from '../../config/config.ts';
import { namespaceProfile } from '../../mutation/profile.ts';
import { placeVariables } from '../../mutation/service-placement.ts';
import { resolveSettings } from '../../mutation/settings.ts';
import { keepsRunning, type PodContainer } from '../../pod/containers.ts';
import type { Container } from '../../pod/schema.ts';
import {
  type DescribedService,
  type Description,
  describeServices,
  MAX_PORTS,
  readPort,
} from '../../service/grammar.ts';
import { serviceVariables } from '../../service/variables.ts';
import { OWNERSHIP_PREFIX } from '../ownership.ts';
import type { Problem } from '../registry.ts';
import type { PodSummary, ServiceSummary, Summary } from './summaries.ts';

export interface DescribedServices {
  services: DescribedService[];
  problems: Problem[];
}

export interface DescribeOptions {
  config: Config;
  /** Also read the containers that no annotation describes. */
  fromEnv: boolean;
}

/** The author's own variables win over those from annotations, as in the webhook. */
function describeContainer(
  { container }: PodContainer,
  annotated: ReadonlyMap<string, string> | undefined,
): Description {
  const variables = new Map(annotated);
  const unreadable: string[] = [];
  for (const { name, value, valueFrom } of container.env ?? []) {
    if (valueFrom) {
      variables.delete(name);
      unreadable.push(`${clip(name, 64)} is left out: only literal text and the pod's own fields can be read`);
    } else variables.set(name, (value ?? '').replaceAll('$$', '$'));
  }
  const ports = container.ports?.flatMap(({ containerPort, protocol }) => readPort(containerPort, protocol) ?? []);
  const { services, problems: faults } = describeServices(variables, ports ?? []);
  const meant = annotated || services.length > 0 || isMeantForRegistry(container);
  return { services, problems: meant ? [...unreadable, ...faults] : [] };
}

/** Many a container has a SERVICE_TOKEN, or a SERVICE_NAME and no port, that has nothing to do with a registry. */
function isMeantForRegistry({ env, ports }: Container): boolean {
  const has = (pattern: RegExp): boolean => !!env?.some(({ name }) => pattern.test(name));
  return has(/^SERVICE_\d+_NAME$/i) || (has(/^SERVICE_NAME$/i) && (!!ports?.length || has(/^SERVICE_PORT$/i)));
}

/** In a pod with several containers, says which one a fault is in. */
function locate(
  { services, problems: faults }: Description,
  { container }: PodContainer,
  annotated: boolean,
): Description {
  const hint = annotated && services.length === 0 ? '; podwire.io/service-container picks another container' : '';
  return { services, problems: faults.map((fault) => `container ${quote(container.name, 63)}: ${fault}${hint}`) };
}

function describePod(
  pod: PodSummary,
  namespace: string | undefined,
  { config, fromEnv }: DescribeOptions,
): Description[] {
  const settings = resolveSettings({ pod, namespace, config });
  const placed = placeVariables(pod, settings);
  const serving = settings.containers.filter(keepsRunning);
  const slots = new Set([...placed.keys(), ...(fromEnv ? serving : [])]);
  const descriptions: Description[] = [];
  let named = 0;
  for (const slot of slots) {
    const description = describeContainer(slot, placed.get(slot));
    descriptions.push(serving.length > 1 ? locate(description, slot, placed.has(slot)) : description);
    // The rest would be left out anyway, and many containers must not multiply the work.
    named += description.services.length;
    if (named > MAX_PORTS) break;
  }
  return descriptions;
}

function describeService({ metadata, ports, exposed }: ServiceSummary): Description {
  if (exposed) return describeServices(serviceVariables(metadata.annotations).variables, ports);
  return { services: [], problems: ['a Service is registered only with type: LoadBalancer or externalIPs'] };
}

/** Where a manifest names no namespace, any will do. */
function isAllowed(name: string, namespace: string | undefined, patterns: readonly string[]): boolean {
  return patterns.some((pattern) => matchesGlob(pattern.replaceAll('{namespace}', namespace ?? '*'), name));
}

function withoutReservedKeys(service: DescribedService, problems: Problem[]): DescribedService {
  const ownership = [...service.meta.keys()].filter((key) => key.startsWith(OWNERSHIP_PREFIX));
  for (const key of ownership) {
    const message = `metadata ${quote(key)} is left out: keys that start with ${OWNERSHIP_PREFIX} are podwire's`;
    problems.push({ reason: 'MetadataDropped', message });
  }
  return ownership.length > 0
    ? { ...service, meta: new Map([...service.meta].filter(([key]) => !ownership.includes(key))) }
    : service;
}

function annotationProblems({ metadata }: Summary, descriptions: Description[]): string[] {
  const { variables, warnings } = serviceVariables(metadata.annotations);
  const faults = warnings.map(({ message }) => message);
  const silent = descriptions.every((found) => found.services.length + found.problems.length === 0);
  if (silent && variables.size > 0 && ![...variables.keys()].some((name) => /_(NAME|IGNORE)$/.test(name))) {
    faults.push('no port has a name; add the annotation service.podwire.io/name, or service.podwire.io/<port>-name');
  }
  return faults;
}

export function servicesOf(summary: Summary, options: DescribeOptions): DescribedServices {
  const namespace = summary.source.namespace || undefined;
  const { allowedNames } = namespaceProfile(options.config, namespace).register;
  const descriptions = 'spec' in summary ? describePod(summary, namespace, options) : [describeService(summary)];
  const faults = [...annotationProblems(summary, descriptions), ...descriptions.flatMap((found) => found.problems)];
  const problems: Problem[] = [];
  const byPort = new Map<string, DescribedService>();

  for (const service of descriptions.flatMap((found) => found.services)) {
    const port = `${service.port}/${service.protocol}`;
    const first = byPort.get(port);
    if (!isAllowed(service.name, namespace, allowedNames)) {
      const message = `the name ${quote(service.name, 64)} is not among register.allowedNames (${clip(allowedNames.join(', '), 200) || 'none'})`;
      problems.push({ reason: 'NameRefused', message });
    } else if (first) {
      if (first.name !== service.name) faults.push(`two containers name port ${port}; using ${quote(first.name)}`);
    } else if (byPort.size < MAX_PORTS) byPort.set(port, withoutReservedKeys(service, problems));
    else faults.push(`only the first ${MAX_PORTS} named ports are registered`);
  }
  problems.push(...faults.map((message) => ({ reason: 'InvalidDescription' as const, message })));
  return { services: [...byPort.values()], problems: [...new Map(problems.map((one) => [one.message, one])).values()] };
}
