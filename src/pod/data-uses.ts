// The ConfigMaps and Secrets that a container uses, and which of their keys.
import type { DataKind } from './evidence.ts';
import type { Container, EnvVar, Maybe, Volume } from './schema.ts';

type Reference = Maybe<{ name?: Maybe<string>; optional?: Maybe<boolean> }>;
type Items = Maybe<{ key?: Maybe<string>; path?: Maybe<string> }[]>;

export interface DataUse {
  kind: DataKind;
  name: string;
  optional: boolean;
  /** Absent for all of them. */
  keys?: string[] | undefined;
  /** For `envFrom`. */
  prefix?: string;
  /** For a `configMapKeyRef` or `secretKeyRef`. */
  variable?: string;
}

/** Nearly every pod is given one of these, and they hold nothing but certificates. */
const CERTIFICATE_BUNDLES = new Set([
  'kube-root-ca.crt',
  'openshift-service-ca.crt',
  'istio-ca-root-cert',
  'istio-ca-crl',
  'linkerd-identity-trust-roots',
]);

function use(kind: DataKind, reference: Reference, how: Pick<DataUse, 'keys' | 'prefix' | 'variable'>): DataUse[] {
  const name = reference?.name;
  if (!name || how.keys?.length === 0 || (kind === 'ConfigMap' && CERTIFICATE_BUNDLES.has(name))) return [];
  return [{ kind, name, optional: reference.optional ?? false, ...how }];
}

export function keyUses({ name: variable, valueFrom }: EnvVar): DataUse[] {
  const reference = valueFrom?.configMapKeyRef ?? valueFrom?.secretKeyRef;
  const kind = valueFrom?.configMapKeyRef ? 'ConfigMap' : 'Secret';
  return reference ? use(kind, reference, { variable, keys: [reference.key ?? ''] }) : [];
}

const tidyPath = (path: Maybe<string>): string =>
  (path ?? '')
    .split('/')
    .filter((part) => part !== '' && part !== '.')
    .join('/');

function mountedKeys(items: Items, subPath: string): string[] | undefined {
  // The kubelet's own `..data` folder holds every key.
  const isWhole = subPath === '' || subPath.startsWith('..');
  if (!items?.length) return isWhole ? undefined : [subPath];
  const isMounted = (path: Maybe<string>): boolean => isWhole || `${tidyPath(path)}/`.startsWith(`${subPath}/`);
  return items.flatMap(({ key, path }) => (key && isMounted(path) ? key : []));
}

function mountUses({ configMap, secret, projected }: Volume, subPath: string): DataUse[] {
  const mounted = (kind: DataKind, source: Reference & Maybe<{ items?: Items }>): DataUse[] =>
    source ? use(kind, source, { keys: mountedKeys(source.items, subPath) }) : [];
  const sources = projected?.sources ?? [{ configMap, secret: secret && { ...secret, name: secret.secretName } }];
  return sources.flatMap((source) => [...mounted('ConfigMap', source.configMap), ...mounted('Secret', source.secret)]);
}

/** Those of `envFrom` come first, in its order. */
export function* dataUses(container: Container, volumes: ReadonlyMap<Maybe<string>, Volume>): Generator<DataUse> {
  for (const { configMapRef, secretRef, prefix } of container.envFrom ?? []) {
    yield* use(configMapRef ? 'ConfigMap' : 'Secret', configMapRef ?? secretRef, { prefix: prefix ?? '' });
  }
  for (const variable of container.env ?? []) if (variable.valueFrom) yield* keyUses(variable);
  for (const { name, subPath } of container.volumeMounts ?? []) {
    const volume = volumes.get(name);
    if (volume) yield* mountUses(volume, tidyPath(subPath));
  }
}
