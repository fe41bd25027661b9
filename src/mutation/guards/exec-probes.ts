import type { Container, Handler, Maybe } from '../../pod/schema.ts';

/** Whether the kubelet would expand `$(name)` in one of the container's exec probes. Hooks are never expanded. */
export function isInExecProbe(container: Container, name: string): boolean {
  const names = (probe: Maybe<Handler>): boolean =>
    probe?.exec?.command?.some((word) => word?.replaceAll('$$', ' ').includes(`$(${name})`)) ?? false;
  return names(container.livenessProbe) || names(container.readinessProbe) || names(container.startupProbe);
}
