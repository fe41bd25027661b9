// Whether a pod is failing, and in which containers.
import type { ClusterPod, ContainerStatus } from './objects.ts';

export interface Failure {
  container: string;
  /** As kubectl shows it: `CrashLoopBackOff`, `Error`; or `not ready`. */
  reason: string;
  /** False for one that only fails its readiness probe, as it also does while it starts. */
  crashed: boolean;
  restarted: boolean;
}

const reasonOf = ({ state }: ContainerStatus): string => (state?.waiting ?? state?.terminated)?.reason ?? 'restarted';

function failureOf(status: ContainerStatus, keepsRunning: boolean): Failure[] {
  const { name: container, state, ready, restartCount } = status;
  const restarted = Boolean(restartCount);
  const exitCode = state?.terminated?.exitCode;
  if (ready || (exitCode === 0 && !(keepsRunning && restarted))) return [];
  if (exitCode !== undefined || restarted) return [{ container, reason: reasonOf(status), crashed: true, restarted }];
  return state?.running ? [{ container, reason: 'not ready', crashed: false, restarted }] : [];
}

/** A container that has never started is left out: it has no log, and nothing that podwire changes has had an effect. */
export function failuresOf({ status }: ClusterPod): Failure[] {
  if (status?.phase === 'Succeeded') return [];
  return [
    ...(status?.initContainerStatuses ?? []).flatMap((one) => failureOf(one, false)),
    ...(status?.containerStatuses ?? []).flatMap((one) => failureOf(one, true)),
  ];
}
