// The Kubernetes objects in a document, and what podwire does to each.
import jsonPatch from 'fast-json-patch';
import * as z from 'zod/mini';
import { InputError } from '../base/errors.ts';
import { isRecord, ShapeError, shapeCheck } from '../base/shape.ts';
import { quote } from '../base/text.ts';
import type { Config } from '../config/config.ts';
import type { Operation } from '../mutation/types.ts';
import { mutateWorkload, type WorkloadMutation } from '../mutation/workload.ts';
import { isNamespaceName } from '../pod/values.ts';
import { findPod } from '../pod/workloads.ts';
import { explainEntries } from '../registrar/explain.ts';
import type { InputDocument } from '../yaml/documents.ts';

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
  workload: WorkloadMutation | undefined;
  /** What `register` would make of it; only with `explain`. */
  registered: ReturnType<typeof explainEntries> | undefined;
  /** With paths from the object's root. */
  patch: Operation[];
}

export interface PreviewedDocument {
  input: InputDocument;
  manifests: Manifest[];
}

const ADVICE: [RegExp, string][] = [
  [/a string, not a (?:number|boolean|bigint)/, '; put it in quotes'],
  [/(?:a number|true or false), not a string/, '; write one, with no quotes'],
];

export const badNamespace = (name: string): string =>
  `${quote(name)} is not a namespace's name, which has only lower-case letters, digits and -`;

const asTyped = shapeCheck(z.object({ kind: z.string(), apiVersion: z.string() }));
const asList = shapeCheck(z.object({ items: z.nullable(z.array(z.looseObject({}))) }));

function objectsIn(object: Fields, path: Path): Pick<Manifest, 'object' | 'path'>[] {
  // Such as a chart's values in a folder of manifests. The caller warns of it.
  if (path.length === 0 && object.apiVersion === undefined && object.kind === undefined) return [{ object, path }];
  const { kind, apiVersion } = asTyped(object, path);
  if (!kind.endsWith('List') || object.items === undefined) return [{ object, path }];
  const { items } = asList(object, path);

  // The API server leaves out what the list's own kind implies.
  const implied = kind === 'List' ? {} : { apiVersion, kind: kind.slice(0, -'List'.length) };
  return (items ?? []).flatMap((item, index) => objectsIn({ ...implied, ...item }, [...path, 'items', index]));
}

const within = (path: Path, operations: Operation[]): Operation[] =>
  operations.map((operation) => ({ ...operation, path: ['', ...path].join('/') + operation.path }));

function toManifest(object: Fields, path: Path, settings: PreviewSettings): Manifest {
  const metadata = isRecord(object.metadata) ? object.metadata : {};
  const text = (value: unknown): string | undefined => (typeof value === 'string' && value ? value : undefined);
  const namespace = text(metadata.namespace) ?? settings.namespace;
  const found = findPod(object, path);
  const workload = found && mutateWorkload(found, { namespace, config: settings.config });
  const registered = settings.explain ? explainEntries(object, namespace, settings.config, path) : undefined;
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
export const patchedValue = ({ input, manifests }: PreviewedDocument): unknown =>
  withPatch(
    input.value,
    manifests.flatMap(({ path, patch }) => within(path, patch)),
  );

/** Throws an InputError of the form `file:line: cause`. */
export function previewDocument(input: InputDocument, file: string, settings: PreviewSettings): PreviewedDocument {
  const { value } = input;
  if (value === null) return { input, manifests: [] };
  if (!isRecord(value)) {
    const advice = Array.isArray(value)
      ? 'put "---" between objects, or make them the items of a List'
      : 'is it a manifest?';
    throw new InputError(`${file}:${input.lineOf([])}: this is not a Kubernetes object; ${advice}`);
  }
  try {
    const manifests = objectsIn(value, []).map(({ object, path }) => toManifest(object, path, settings));
    // A namespace goes into a search domain.
    const bad = manifests.find(({ workload, namespace }) => workload && namespace && !isNamespaceName(namespace));
    if (bad) {
      const line = input.lineOf([...bad.path, 'metadata', 'namespace']);
      throw new InputError(`${file}:${line}: ${badNamespace(bad.namespace ?? '')}`);
    }
    return { input, manifests };
  } catch (error) {
    if (!(error instanceof ShapeError)) throw error;
    const advice = ADVICE.find(([problem]) => problem.test(error.problem))?.[1] ?? '';
    throw new InputError(`${file}:${input.lineOf(error.path)}: ${error.message}${advice}`);
  }
}
