// From a pod's controller to the workload that people know it by, and the way to get new pods from that.
import type { KubeClient } from '../kube/client.ts';
import type { Maybe, Metadata } from '../pod/schema.ts';
import { controllerOf } from '../pod/status.ts';
import type { Kubectl } from './kubectl.ts';
import { collection, METADATA_ONLY, type Named, unless } from './objects.ts';

export interface Owner {
  namespace: string;
  /** With its group, unless it is a kind that Kubernetes itself has: `Deployment`, `Rollout.argoproj.io`. */
  kind: string;
  name: string;
}

export interface Restart {
  /** To run in this order. */
  commands: string[];
  note?: string;
}

interface Controller extends Named {
  spec?: { paused?: boolean; updateStrategy?: { type?: string; rollingUpdate?: { partition?: number } } };
}

/** What is kept of a controller. */
interface Traits {
  parent: Owner | undefined;
  paused: boolean;
  /** Whether a change of its template replaces every pod. */
  rolls: boolean;
}

/** In the order in which they own each other, from the pod up. */
const CONTROLLERS = [
  { kind: 'ReplicaSet', group: '/apis/apps/v1', accept: METADATA_ONLY },
  { kind: 'Job', group: '/apis/batch/v1', accept: METADATA_ONLY },
  { kind: 'Deployment', group: '/apis/apps/v1' },
  { kind: 'StatefulSet', group: '/apis/apps/v1' },
  { kind: 'DaemonSet', group: '/apis/apps/v1' },
];

export const ownerKey = ({ namespace, kind, name }: Owner): string => `${namespace}/${kind}/${name}`;

export function ownerOf(metadata: Maybe<Metadata>): Owner | undefined {
  const reference = controllerOf(metadata);
  if (!reference) return undefined;
  const group = reference.apiVersion?.split('/').at(-2) ?? '';
  const kind = ['', 'apps', 'batch'].includes(group) ? reference.kind : `${reference.kind}.${group}`;
  return { namespace: metadata?.namespace ?? '', kind: kind ?? '', name: reference.name ?? '' };
}

function traitsOf({ metadata, spec }: Controller): Traits {
  const { type, rollingUpdate } = spec?.updateStrategy ?? {};
  return {
    parent: ownerOf(metadata),
    paused: Boolean(spec?.paused),
    rolls: type !== 'OnDelete' && !rollingUpdate?.partition,
  };
}

export interface Owners {
  /** A Deployment for its ReplicaSet, and a CronJob for its Job; any other is its own workload. */
  workloadOf(owner: Owner): Owner;
  restart(workload: Owner, pods: readonly string[], kubectl: Kubectl): Restart;
  /** The kinds that may not be listed, for which the advice is a guess. */
  unread: string[];
}

/** Reads the controllers with one list for each kind, however many they are. */
export async function readOwners(client: KubeClient, namespace: string | undefined, owners: Owner[]): Promise<Owners> {
  const known = new Map<string, Traits>();
  const unread: string[] = [];
  const workloadOf = (owner: Owner): Owner =>
    (['ReplicaSet', 'Job'].includes(owner.kind) && known.get(ownerKey(owner))?.parent) || owner;

  for (const { kind, group, accept } of CONTROLLERS) {
    const wanted = new Set(
      owners
        .map(workloadOf)
        .filter((owner) => owner.kind === kind)
        .map(ownerKey),
    );
    const read = async (): Promise<true> => {
      for await (const { items } of client.pages<Controller>(collection(group, namespace, `${kind.toLowerCase()}s`), {
        accept,
      })) {
        for (const item of items) {
          const key = ownerKey({ namespace: item.metadata.namespace ?? '', kind, name: item.metadata.name });
          if (wanted.has(key)) known.set(key, traitsOf(item));
        }
      }
      return true;
    };
    if (wanted.size > 0 && !(await unless([403], read()))) unread.push(kind);
  }
  return {
    workloadOf,
    unread,
    restart: (workload, pods, kubectl) => advice(workload, known.get(ownerKey(workload)), pods, kubectl),
  };
}

function advice(
  { namespace, kind, name }: Owner,
  traits: Traits | undefined,
  pods: readonly string[],
  kubectl: Kubectl,
): Restart {
  const rollout = (verb: string): string => kubectl('-n', namespace, 'rollout', verb, `${kind.toLowerCase()}/${name}`);
  const deletions = (why: string): Restart => ({
    commands: pods.map((pod) => kubectl('-n', namespace, 'delete', `pod/${pod}`)),
    note: `${why}: delete one pod at a time, and wait for its replacement`,
  });
  switch (kind) {
    case 'Deployment':
      if (!traits?.paused) return { commands: [rollout('restart')] };
      return {
        commands: [rollout('resume'), rollout('restart')],
        note: 'it is paused; resuming also rolls out what was changed meanwhile',
      };
    case 'StatefulSet':
    case 'DaemonSet':
      return traits?.rolls === false
        ? deletions('its update strategy would not replace every pod')
        : { commands: [rollout('restart')] };
    case 'ReplicaSet':
    case 'ReplicationController':
      return deletions('it has no rollout');
    case 'Job':
    case 'CronJob':
      return { commands: [], note: 'let it finish: a deleted pod counts as a failure, and the next run is wired' };
    case 'Pod':
      return { commands: [], note: 'no controller would replace it: delete it, and create it again from its manifest' };
    default:
      return { commands: [], note: 'restart it in the way that its controller provides' };
  }
}
