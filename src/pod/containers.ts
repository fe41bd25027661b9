import type { Container, Pod } from './schema.ts';

/** A container, and where it is in its pod. */
export interface PodContainer {
  container: Container;
  path: readonly (string | number)[];
  init: boolean;
}

/** Init containers last. */
export function containersOf({ spec }: Pod): PodContainer[] {
  const listed = (field: 'containers' | 'initContainers'): PodContainer[] =>
    spec[field]?.map((container, index) => ({
      container,
      path: ['spec', field, index],
      init: field !== 'containers',
    })) ?? [];
  return [...listed('containers'), ...listed('initContainers')];
}

/** A plain init container has ended before the pod serves anything; a native sidecar has not. */
export const keepsRunning = ({ container, init }: PodContainer): boolean =>
  !init || container.restartPolicy === 'Always';
