// Requests that take the real path through the API server, as dry runs.

import { randomUUID } from 'node:crypto';
import { messageOf } from '../../base/errors.ts';
import { counted, someOf } from '../../base/text.ts';
import { replicasBehind } from '../../cluster/installation.ts';
import { unless } from '../../cluster/objects.ts';
import { type Replica, readReplica } from '../../cluster/replica.ts';
import { OPT_IN_LABEL, podLabelled } from '../../cluster/selection.ts';
import { allProfiles } from '../../config/config.ts';
import { hasStatus, KubeError, path } from '../../kube/client.ts';
import { namespaceProfile } from '../../mutation/profile.ts';
import { summarizeNamespace } from '../../pod/namespace.ts';
import type { StringMap } from '../../pod/schema.ts';
import {
  type CheckContext,
  type CheckResult,
  type DoctorCheck,
  failed,
  ok,
  onDeployment,
  REINSTALL,
  skipped,
  warned,
} from '../check.ts';
import { createDryRunPod, DRY_RUN, dryRunNamespaces } from '../dry-run-pod.ts';
import { injectsByDefault, usableConfig } from './configuration.ts';

const UNREACHABLE =
  "let the API server reach podwire's port: check firewalls and NetworkPolicies, and the chart's port (10250 on private GKE) and hostNetwork (EKS with another CNI)";

const isPodwiresFault = (error: unknown): boolean => /webhook "[^"]*podwire\.io"/.test(messageOf(error));

const adviceOn = (message: string): string =>
  /x509|tls:/.test(message)
    ? 'make caBundle and the certificate agree'
    : /no endpoints|not found/.test(message)
      ? 'get a replica of podwire ready'
      : `if nothing above is broken, ${UNREACHABLE}`;

/** The `/default` routes ignore every request until the replica has the configuration that turned them on. */
async function isAwaitingDefault({ installation }: CheckContext): Promise<boolean> {
  if (!(await injectsByDefault(installation))) return false;
  return ((await unless([403], replicasBehind(installation))) ?? []).length > 0;
}

async function tryPod(context: CheckContext, namespace: string, labels: StringMap): Promise<CheckResult> {
  const create = (ndots: string) =>
    createDryRunPod(context, namespace, { labels, annotations: { 'podwire.io/ndots': ndots } });
  let warnings: string[];
  try {
    // No configuration overrules an annotation, and nothing else would choose this value.
    const { spec } = (await create('13')).pod;
    if (spec.dnsConfig?.options?.some(({ value }) => value === '13'))
      return ok(
        `a pod in ${namespace}${labels === OPT_IN_LABEL ? ' that opts in by its own label' : ''} comes back wired`,
      );
    // A bad value is warned of even under mode: observe, which tells that from a call that was never made.
    ({ warnings } = await create('doctor'));
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    if (!isPodwiresFault(error)) return skipped(`no pod can be tried in ${namespace}: ${error.message}`);
    return failed(`a pod in ${namespace} is refused: ${error.message}`, adviceOn(error.message));
  }
  if (warnings.some((text) => text.includes('podwire.io/ndots'))) {
    return warned(
      `podwire answers, but changes no pod in ${namespace}: it has mode: observe`,
      'set mode: apply when you are ready',
    );
  }
  if (await isAwaitingDefault(context)) return skipped('a replica has not loaded injectByDefault yet');
  return failed(
    `a pod in ${namespace} comes back unwired: podwire was not called, or failurePolicy: Ignore hid a failed call`,
    `if nothing above is broken, ${UNREACHABLE}`,
  );
}

export const dryRun: DoctorCheck = async (context) => {
  const { allNamespaces } = context;
  // Where the namespaces' labels cannot be read, only a pod with its own label is sure to be selected.
  const isKnown = await unless([403], context.namespaces());
  const optedIn = isKnown ? await dryRunNamespaces(context, podLabelled({})) : [];
  const labels = optedIn.length > 0 ? {} : OPT_IN_LABEL;
  const names = optedIn.length > 0 ? optedIn : (await dryRunNamespaces(context, podLabelled(labels))).slice(0, 1);

  const results: CheckResult[] = [];
  for (const name of allNamespaces ? names : names.slice(0, 1)) {
    const result = await tryPod(context, name, labels);
    if (result.status === 'failed') return result;
    results.push(result);
  }
  const worst = results.find(({ status }) => status !== 'ok');
  if (worst || results.length < 2) return worst ?? results[0] ?? skipped('the selectors take no pod here');
  return ok(`a pod comes back wired in each of ${counted(results.length, 'namespace')}`);
};

const bindingsAnswered = (replicas: Replica[]): number =>
  replicas
    .flatMap(({ samples }) => samples('podwire_reviews_total'))
    .filter(({ labels }) => labels.route === 'bind' && ['changed', 'observed'].includes(labels.result ?? ''))
    .reduce((sum, { value }) => sum + value, 0);

/** A Binding's answer does not show what a webhook did, and `/bind` fails open, so the replicas' counts must tell. */
async function tryBinding({ client }: CheckContext, namespace: string, replicas: Replica[]): Promise<CheckResult> {
  // Admission comes before the pod is looked up, so it need not exist.
  const name = `podwire-doctor-${randomUUID()}`;
  const binding = {
    apiVersion: 'v1',
    kind: 'Binding',
    metadata: { name },
    target: { kind: 'Node', name: replicas[0]?.pod.spec.nodeName },
  };
  try {
    await client.create(path`/api/v1/namespaces/${namespace}/pods/${name}/binding`, binding, { query: DRY_RUN });
  } catch (error) {
    if (isPodwiresFault(error))
      return failed(`no pod can be scheduled in ${namespace}: ${messageOf(error)}`, adviceOn(messageOf(error)));
    if (!hasStatus(error, 404)) throw error;
  }
  const later = await Promise.all(replicas.map(({ pod }) => readReplica(client, pod)));
  if (bindingsAnswered(later) > bindingsAnswered(replicas)) return ok(`/bind answers for a binding in ${namespace}`);
  return failed(
    `a binding in ${namespace} did not reach /bind, so pods get no facts`,
    `if nothing above is broken, ${REINSTALL}`,
  );
}

export const nodeFacts: DoctorCheck = async (context) => {
  const { installation } = context;
  const config = await usableConfig(installation);
  if (!allProfiles(config).some((profile) => profile.nodeFacts.enabled)) return ok('off');
  const entries = await installation.entries('/bind');
  if (entries.length === 0) {
    return failed(
      'node facts are on, but the webhook configuration has no entry for /bind',
      "turn them on in the chart's config value, which adds the entry and the right to read Nodes, and upgrade",
    );
  }
  const replicas = await installation.replicas();
  if ((await replicasBehind(installation)).length > 0)
    return skipped('a replica has not loaded this configuration yet');
  const unsynced = replicas.filter(({ samples }) => samples('podwire_nodes_synced')[0]?.value !== 1);
  if (unsynced.length > 0) {
    return failed(
      `the Nodes cannot be watched by ${someOf(unsynced.map(({ name }) => name))}`,
      `podwire needs the right to list and watch them: ${REINSTALL}; for the cause: ${await onDeployment(context, 'logs')}`,
    );
  }
  const served = await context.selection('/bind');
  const selectedNamespace = (await context.namespaces()).find(
    (one) =>
      served(one) && namespaceProfile(config, one.metadata.name, summarizeNamespace(one.metadata)).nodeFacts.enabled,
  );
  if (!selectedNamespace)
    return skipped('no namespace here is both opted in and given node facts, so no binding can be tried');
  return tryBinding(context, selectedNamespace.metadata.name, replicas);
};
