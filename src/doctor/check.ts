import type { Installation, Route } from '../cluster/installation.ts';
import type { Kubectl } from '../cluster/kubectl.ts';
import type { Named } from '../cluster/objects.ts';
import type { Selection } from '../cluster/selection.ts';
import type { KubeClient } from '../kube/client.ts';

export interface CheckResult {
  /** A `warning` breaks nothing yet. A check is `skipped` when it cannot run. */
  status: 'ok' | 'warning' | 'failed' | 'skipped';
  detail: string;
  fix?: string;
}

export interface CheckContext {
  client: KubeClient;
  installation: Installation;
  kubectl: Kubectl;
  podwire: Kubectl;
  /** The namespace that `-n` names. */
  namespace: string | undefined;
  allNamespaces: boolean;
  /** That namespace, or else all of them. */
  namespaces: () => Promise<Named[]>;
  selection: (route?: Route) => Promise<Selection>;
  now: number;
}

/** Tests one link between a pod's creation and podwire. If it throws a KubeError or a MissingError, it is skipped. */
export type DoctorCheck = (context: CheckContext) => Promise<CheckResult>;

export const ok = (detail: string): CheckResult => ({ status: 'ok', detail });
export const skipped = (detail: string): CheckResult => ({ status: 'skipped', detail });
export const warned = (detail: string, fix: string): CheckResult => ({ status: 'warning', detail, fix });
export const failed = (detail: string, fix: string): CheckResult => ({ status: 'failed', detail, fix });

export const REINSTALL = 'run helm upgrade --install, or kubectl apply, again';

/** A command on podwire's own Deployment: `onDeployment(context, 'logs')`. */
export async function onDeployment({ installation, kubectl }: CheckContext, ...verb: string[]): Promise<string> {
  const { name, namespace } = await installation.server();
  return kubectl('-n', namespace, ...verb, `deployment/${name}`);
}
