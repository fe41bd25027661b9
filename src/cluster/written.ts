// A running pod as its author wrote it. podwire leaves no marker, so the author's part is told from the pod's template
// and from its managedFields, which list what its creator sent before any webhook ran.
import type { Container, Pod } from '../pod/schema.ts';
import type { ClusterPod, Fields } from './objects.ts';
import { LAST_APPLIED } from './workloads.ts';

type ContainerList = 'containers' | 'initContainers';

const keyed = (name: string): string => `k:${JSON.stringify({ name })}`;

/** What each manager of the pod owns under `spec`. */
const ownedFields = ({ metadata }: ClusterPod): Fields[] =>
  (metadata.managedFields ?? []).map(({ fieldsV1 }) => fieldsV1?.['f:spec']).filter((fields) => fields !== undefined);

function writtenContainer(container: Container, written: Container | undefined, owned: Fields[]): Container {
  // Admission added the whole container, and nothing tells podwire's variables in it from its injector's.
  if (!written && owned.length === 0) return container;
  const fromTemplate = new Map(written?.env?.map((variable) => [variable.name, variable]));
  // A controller may add to its template, as an indexed Job does with JOB_COMPLETION_INDEX.
  const env = container.env?.flatMap(
    (variable) =>
      fromTemplate.get(variable.name) ??
      (owned.some((fields) => fields['f:env']?.[keyed(variable.name)]) ? variable : []),
  );
  return { ...container, env, ...(written && { command: written.command, args: written.args }) };
}

/** A list in `dnsConfig` is owned as a whole, so what was appended to the author's counts as the author's. */
function ownedDnsConfig({ spec: { dnsConfig } }: Pod, owned: Fields[]): Pod['spec']['dnsConfig'] {
  const isOwned = (list: string): boolean => owned.some((fields) => fields['f:dnsConfig']?.[`f:${list}`]);
  return {
    options: isOwned('options') ? dnsConfig?.options : undefined,
    searches: isOwned('searches') ? dnsConfig?.searches : undefined,
  };
}

const countAdditions = ({ containers, dnsConfig }: Pod['spec']): number =>
  containers.reduce((sum, { env }) => sum + (env?.length ?? 0), dnsConfig?.options?.length ?? 0);

/**
 * The creator always owns `enableServiceLinks`, since it is defaulted first. Unless kubectl kept the manifest, `false`
 * counts as podwire's on a pod that admission added to, and as the author's on any other.
 */
function writtenLinks(pod: Pod, written: Pod['spec']): boolean {
  if (pod.spec.enableServiceLinks !== false) return true;
  const manifest = pod.metadata?.annotations?.[LAST_APPLIED];
  if (manifest) return !manifest.includes('"enableServiceLinks":false');
  return countAdditions(pod.spec) > countAdditions(written);
}

/** The pod without the variables, links and DNS settings that admission gave it; itself if nothing shows which. */
export function asWritten(pod: ClusterPod, template?: Pod): Pod {
  const owned = ownedFields(pod);
  if (!template && owned.length === 0) return pod;
  const containers = (list: ContainerList): Container[] =>
    pod.spec[list]?.map((container) =>
      writtenContainer(
        container,
        template?.spec[list]?.find(({ name }) => name === container.name),
        owned.map((fields) => fields[`f:${list}`]?.[keyed(container.name)]).filter((fields) => fields !== undefined),
      ),
    ) ?? [];
  const spec = {
    ...pod.spec,
    containers: containers('containers'),
    initContainers: containers('initContainers'),
    ephemeralContainers: undefined,
    dnsConfig: template ? template.spec.dnsConfig : ownedDnsConfig(pod, owned),
  };
  const enableServiceLinks = template ? template.spec.enableServiceLinks !== false : writtenLinks(pod, spec);
  return { metadata: pod.metadata, spec: { ...spec, enableServiceLinks } };
}
