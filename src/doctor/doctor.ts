// Follows a new pod's path to podwire, link by link. It changes nothing.

import { clip } from '../base/text.ts';
import { findInstallation, MissingError, once } from '../cluster/installation.ts';
import { readNamespaces } from '../cluster/objects.ts';
import { type KubeClient, KubeError } from '../kube/client.ts';
import { type Check, type Examination, type Outcome, skipped } from './check.ts';
import { caBundle, expiry } from './checks/certificate.ts';
import { clusterDomain, configuration } from './checks/configuration.ts';
import { dryRun, nodeFacts } from './checks/dry-run.ts';
import { labels, namespaces } from './checks/opt-in.ts';
import { cluster, endpoints, webhook } from './checks/reach.ts';
import { registrar } from './checks/registrar.ts';

const CHECKS: Record<string, Check> = {
  cluster,
  webhook,
  endpoints,
  'ca-bundle': caBundle,
  expiry,
  configuration,
  'cluster-domain': clusterDomain,
  namespaces,
  labels,
  'node-facts': nodeFacts,
  'dry-run': dryRun,
  registrar,
};

export interface Diagnosis {
  server: string;
  /** The name of the first check that failed. */
  firstBroken: string | null;
  checks: ({ name: string } & Outcome)[];
}

export type DoctorOptions = Pick<Examination, 'kubectl' | 'namespace' | 'allNamespaces' | 'now'>;

async function attempt(check: Check, examination: Examination): Promise<Outcome> {
  try {
    return await check(examination);
  } catch (error) {
    if (error instanceof KubeError || error instanceof MissingError) return skipped(error.message);
    throw error;
  }
}

export async function doctor(client: KubeClient, options: DoctorOptions): Promise<Diagnosis> {
  const examination: Examination = {
    ...options,
    client,
    installation: findInstallation(client),
    namespaces: once(() => readNamespaces(client, options.namespace)),
  };

  const checks: Diagnosis['checks'] = [];
  for (const [name, check] of Object.entries(CHECKS)) {
    const outcome =
      checks[0]?.status === 'failed' ? skipped('the cluster cannot be asked') : await attempt(check, examination);
    checks.push({ name, ...outcome, detail: clip(outcome.detail, 1000) });
  }
  return { server: client.server, firstBroken: checks.find(({ status }) => status === 'failed')?.name ?? null, checks };
}
