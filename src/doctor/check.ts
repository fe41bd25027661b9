import type { Installation } from '../cluster/installation.ts';
import type { Kubectl } from '../cluster/kubectl.ts';
import type { Named } from '../cluster/objects.ts';
import type { KubeClient } from '../kube/client.ts';

export interface Outcome {
  /** A `warning` breaks nothing yet. `skipped` is a check that could not be made. */
  status: 'ok' | 'warning' | 'failed' | 'skipped';
  detail: string;
  fix?: string;
}

export interface Examination {
  client: KubeClient;
  installation: Installation;
  kubectl: Kubectl;
  /** The one that `-n` names. */
  namespace: string | undefined;
  allNamespaces: boolean;
  /** That one, or all of them. */
  namespaces: () => Promise<Named[]>;
  now: number;
}

/** One link between a pod's creation and podwire. If it throws a KubeError or a MissingError, it was not made. */
export type Check = (examination: Examination) => Promise<Outcome>;

export const ok = (detail: string): Outcome => ({ status: 'ok', detail });
export const skipped = (detail: string): Outcome => ({ status: 'skipped', detail });
export const warned = (detail: string, fix: string): Outcome => ({ status: 'warning', detail, fix });
export const failed = (detail: string, fix: string): Outcome => ({ status: 'failed', detail, fix });

export const REINSTALL = 'run helm upgrade --install, or kubectl apply, again';

/** A command on podwire's own Deployment: `onServer(examination, 'logs')`. */
export async function onServer({ installation, kubectl }: Examination, ...verb: string[]): Promise<string> {
  const { name, namespace } = await installation.server();
  return kubectl('-n', namespace, ...verb, `deployment/${name}`);
}
