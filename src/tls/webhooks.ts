// The webhook configurations: the host names by which the API server calls podwire, and the CAs that it trusts.
import { hasStatus, type KubeClient, path } from '../kube/client.ts';
import { certificatesIn } from './pair.ts';

const GROUP = 'admissionregistration.k8s.io/v1';
const MUTATING = `/apis/${GROUP}/mutatingwebhookconfigurations`;
export const WEBHOOK_PATHS = [MUTATING, `/apis/${GROUP}/validatingwebhookconfigurations`];

export interface ServiceReference {
  name: string;
  namespace: string;
}

interface ClientConfig {
  service?: ServiceReference;
  url?: string;
  caBundle?: string;
}

interface Configuration {
  metadata: { uid: string; resourceVersion: string };
  webhooks?: { clientConfig: ClientConfig }[];
}

export interface Webhooks {
  hosts: string[];
  /** Absent if podwire is called by URL. */
  service: ServiceReference | undefined;
  /** The API server's time when it answered. */
  date: number | undefined;
  /** The certificates in each entry's `caBundle`. */
  bundles: string[][];
  /** An owner reference to the mutating configuration. */
  owner: object;
  found: { path: string; resourceVersion: string; entries: ClientConfig[] }[];
}

/** The mutating configuration of this name, and the validating one if there is one. */
export async function readWebhooks(client: KubeClient, name: string): Promise<Webhooks> {
  const [mutating, validating] = await Promise.all(WEBHOOK_PATHS.map((kind) => read(client, kind + path`/${name}`)));
  if (!mutating?.entries.length) {
    throw new Error(`the MutatingWebhookConfiguration ${name} is missing or empty; install the manifests again`);
  }
  const found = validating ? [mutating, validating] : [mutating];
  const entries = found.flatMap((configuration) => configuration.entries);
  return {
    hosts: [...new Set(entries.map(hostOf))],
    service: entries.find(({ service }) => service)?.service,
    date: mutating.date,
    bundles: entries.map(({ caBundle = '' }) => certificatesIn(Buffer.from(caBundle, 'base64').toString())),
    owner: { apiVersion: GROUP, kind: 'MutatingWebhookConfiguration', name, uid: mutating.uid },
    found,
  };
}

async function read(client: KubeClient, path: string) {
  try {
    let date: number | undefined;
    const { metadata, webhooks = [] } = await client.get<Configuration>(path, { onDate: (time) => (date = time) });
    const entries = webhooks.map(({ clientConfig }) => clientConfig);
    return { path, date, uid: metadata.uid, resourceVersion: metadata.resourceVersion, entries };
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  }
}

const hostOf = ({ service, url = '' }: ClientConfig): string =>
  service ? `${service.name}.${service.namespace}.svc` : new URL(url).hostname.replace(/^\[|\]$/g, '');

/** Sets `caBundle` where it differs, and says whether it wrote. Fails with 409 if `webhooks` is out of date. */
export async function writeBundle(client: KubeClient, webhooks: Webhooks, certs: string[]): Promise<boolean> {
  const value = btoa(certs.join(''));
  const wrong = webhooks.found.filter(({ entries }) => entries.some(({ caBundle }) => caBundle !== value));
  for (const { path, resourceVersion, entries } of wrong) {
    const patch = [
      { op: 'replace', path: '/metadata/resourceVersion', value: resourceVersion },
      ...entries.map((_entry, index) => ({ op: 'add', path: `/webhooks/${index}/clientConfig/caBundle`, value })),
    ];
    await client.patch(path, patch, { type: 'json' });
  }
  return wrong.length > 0;
}
