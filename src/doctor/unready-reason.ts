// Why one of podwire's own pods is not ready.

import { messageOf } from '../base/errors.ts';
import type { Kubectl } from '../cluster/kubectl.ts';
import type { ContainerStatus, ServerPod } from '../cluster/objects.ts';
import { askReplica } from '../cluster/replica.ts';
import type { KubeClient } from '../kube/client.ts';

export interface UnreadyReason {
  detail: string;
  fix: string;
}

/** Why a container does not run, with its termination message if it has one. */
function whyStopped({ state, lastState }: ContainerStatus): string[] {
  const stopped = state?.waiting ?? state?.terminated;
  const log = (state?.terminated ?? lastState?.terminated)?.message?.trim().split('\n') ?? [];
  // The log mixes standard output and standard error in any order.
  const errorLine = log.find((line) => /^podwire: |^[\w ]*error\b/i.test(line)) ?? log.at(-1);
  return stopped ? [[stopped.reason, errorLine ?? stopped.message].filter(Boolean).join(': ')] : [];
}

async function whyUnready(client: KubeClient, pod: ServerPod): Promise<string> {
  const { conditions = [], containerStatuses = [] } = pod.status ?? {};
  const unscheduled = conditions.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  if (unscheduled) return `not scheduled: ${unscheduled.message}`;
  if (containerStatuses.length === 0) return 'not started';
  return (
    containerStatuses.flatMap(whyStopped)[0] ?? askReplica(client, pod, 'readyz').then(() => 'starting', messageOf)
  );
}

export async function unreadyReason(client: KubeClient, pod: ServerPod, kubectl: Kubectl): Promise<UnreadyReason> {
  const { name, namespace } = pod.metadata;
  return {
    detail: `${name} is not ready (${await whyUnready(client, pod)})`,
    fix: `fix that cause; for more: ${kubectl('-n', namespace ?? '', 'describe', `pod/${name}`)}`,
  };
}
