// The Kubernetes objects in a document, and what podwire does to each.
import jsonPatch from 'fast-json-patch';
import type { Config } from '../config/config.ts';
import type { SourceDocument } from '../config/yaml.ts';
import type { Operation } from '../mutation/types.ts';
import { mutateObject, type ObjectMutation } from '../mutation/workload.ts';
import { InputError } from '../pod/input-error.ts';
import { asRecord, asText, at, isRecord, ShapeError } from '../pod/shape.ts';
import { quote } from '../pod/text.ts';
import { isNamespaceName } from '../pod/values.ts';
import { explainEntries } from '../registrar/explain.ts';

type Fields = Record<string, unknown>;
type Path = readonly (string | number)[];

export interface PreviewSettings {
  config: Config;
  /** For manifests that name none. */
  namespace: string | undefined;
  explain: boolean;
}

export interface Manifest {
  /** With the `apiVersion` and `kind` that a typed list's items may leave out. */
  object: Fields;
  /** From the document down to the object; empty unless it is in a List. */
  path: Path;
  name: string | undefined;
  namespace: string | undefined;
  /** Nothing for a kind that has no pod. */
  workload: ObjectMutation | undefined;
  /** What `register` would make of it; only with `explain`. */
  registered: ReturnType<typeof explainEntries> | undefined;
  /** With paths from the object's root. */
  patch: Operation[];
}

export interface PreviewedDocument {
  source: SourceDocument;
  manifests: Manifest[];
}

const ADVICE: [RegExp, string][] = [
  [/a string, not a (?:number|boolean|bigint)/, '; put it in quotes'],
  [/(?:a number|true or false), not a string/, '; write one, with no quotes'],
];

export const badNamespace = (name: string): string =>
  `${quote(name)} is not a namespace's name, which has only lower-case letters, digits and -`;

function under<T>(path: Path, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof ShapeError ? error.under(...path) : error;
  }
}

function objectsIn(object: Fields, path: Path): Pick<Manifest, 'object' | 'path'>[] {
  // Such as a chart's values in a folder of manifests. The caller warns of it.
  if (path.length === 0 && object.apiVersion === undefined && object.kind === undefined) return [{ object, path }];
  const kind = under(path, () => at('kind', asText, object.kind));
  const apiVersion = under(path, () => at('apiVersion', asText, object.apiVersion));
  const { items } = object;
  if (!kind.endsWith('List') || items === undefined) return [{ object, path }];
  if (items !== null && !Array.isArray(items)) throw new ShapeError('a list', items).under(...path, 'items');

  // The API server leaves out what the list's own kind implies.
  const implied = kind === 'List' ? {} : { apiVersion, kind: kind.slice(0, -'List'.length) };
  return (items ?? []).flatMap((item: unknown, index) => {
    const itemPath = [...path, 'items', index];
    return objectsIn({ ...implied, ...under(itemPath, () => asRecord(item)) }, itemPath);
  });
}

const within = (path: Path, operations: Operation[]): Operation[] =>
  operations.map((operation) => ({ ...operation, path: ['', ...path].join('/') + operation.path }));

function toManifest(object: Fields, path: Path, settings: PreviewSettings): Manifest {
  const metadata = isRecord(object.metadata) ? object.metadata : {};
  const text = (value: unknown): string | undefined => (typeof value === 'string' && value ? value : undefined);
  const namespace = text(metadata.namespace) ?? settings.namespace;
  const workload = under(path, () => mutateObject(object, namespace, settings.config));
  const registered = settings.explain
    ? under(path, () => explainEntries(object, namespace, settings.config))
    : undefined;
  const patch = workload ? within(workload.path, workload.mutation.operations) : [];
  return {
    object,
    path,
    name: text(metadata.name) ?? text(metadata.generateName),
    namespace,
    workload,
    registered,
    patch,
  };
}

function withPatch(value: unknown, patch: Operation[]): unknown {
  return patch.length > 0 ? jsonPatch.applyPatch(structuredClone(value), patch).newDocument : value;
}

export const patchedObject = ({ object, patch }: Manifest): unknown => withPatch(object, patch);

/** The document's value with every patch applied; the same object if there is none. */
export const patchedValue = ({ source, manifests }: PreviewedDocument): unknown =>
  withPatch(
    source.value,
    manifests.flatMap(({ path, patch }) => within(path, patch)),
  );

/** Throws an InputError of the form `file:line: cause`. */
export function previewDocument(source: SourceDocument, file: string, settings: PreviewSettings): PreviewedDocument {
  const { value } = source;
  if (value === null) return { source, manifests: [] };
  if (!isRecord(value)) {
    const advice = Array.isArray(value)
      ? 'put "---" between objects, or make them the items of a List'
      : 'is it a manifest?';
    throw new InputError(`${file}:${source.lineOf([])}: this is not a Kubernetes object; ${advice}`);
  }
  try {
    const manifests = objectsIn(value, []).map(({ object, path }) => toManifest(object, path, settings));
    // A namespace goes into a search domain.
    const bad = manifests.find(({ workload, namespace }) => workload && namespace && !isNamespaceName(namespace));
    if (bad) {
      const line = source.lineOf([...bad.path, 'metadata', 'namespace']);
      throw new InputError(`${file}:${line}: ${badNamespace(bad.namespace ?? '')}`);
    }
    return { source, manifests };
  } catch (error) {
    if (!(error instanceof ShapeError)) throw error;
    const advice = ADVICE.find(([problem]) => problem.test(error.problem))?.[1] ?? '';
    throw new InputError(`${file}:${source.lineOf(error.path)}: ${error.message}${advice}`);
  }
}
