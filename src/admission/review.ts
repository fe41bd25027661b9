// The AdmissionReview on the wire: a request in, a response out.
import type { Decision } from '../mutation/decisions.ts';
import type { Operation } from '../mutation/types.ts';
import { InputError } from '../pod/input-error.ts';
import { asRecord, asText, at, isRecord } from '../pod/shape.ts';
import { isNamespaceName } from '../pod/values.ts';
import type { Warning } from '../pod/warnings.ts';

const API_VERSION = 'admission.k8s.io/v1';

export interface ReviewRequest {
  uid: string;
  operation: string;
  /** `Pod`, or `apps/Deployment`. */
  kind: string;
  subResource: string | undefined;
  namespace: string | undefined;
  dryRun: boolean;
  object: unknown;
}

/** What podwire made of a request. It allows every one. */
export interface Verdict {
  /** `observed` would have been `changed`; `ignored` is a request that the route is not for. */
  result: 'changed' | 'observed' | 'unchanged' | 'ignored';
  /** The workload, or the pod itself: `ReplicaSet/web-5d8f`. */
  owner?: string;
  operations: readonly Operation[];
  warnings: readonly Warning[];
  decisions: readonly Decision[];
}

export const IGNORED: Verdict = { result: 'ignored', operations: [], warnings: [], decisions: [] };

/** There is no answer yet, but there soon will be. */
export class TryAgainError extends Error {}

/** Throws an InputError that says why a body is no review. */
export function readReview(body: unknown): ReviewRequest {
  if (!isRecord(body) || body.kind !== 'AdmissionReview') throw new InputError('the body is not an AdmissionReview');
  if (body.apiVersion !== API_VERSION) throw new InputError(`apiVersion must be ${API_VERSION}`);
  return at('request', readRequest, body.request);
}

const asOptionalText = (value: unknown): string | undefined => (value == null ? undefined : asText(value) || undefined);

function asUid(value: unknown): string {
  const uid = asText(value);
  if (uid === '' || uid.length > 256) throw new InputError('request.uid must have 1 to 256 characters');
  return uid;
}

function asNamespace(value: unknown): string | undefined {
  const name = asOptionalText(value);
  if (name !== undefined && !isNamespaceName(name)) throw new InputError("request.namespace is not a namespace's name");
  return name;
}

function asKind(value: unknown): string {
  const { group, kind } = asRecord(value);
  const name = at('kind', asText, kind);
  const prefix = at('group', asOptionalText, group);
  return prefix ? `${prefix}/${name}` : name;
}

function readRequest(value: unknown): ReviewRequest {
  const request = asRecord(value);
  return {
    uid: at('uid', asUid, request.uid),
    operation: at('operation', asText, request.operation),
    kind: at('kind', asKind, request.kind),
    subResource: at('subResource', asOptionalText, request.subResource),
    namespace: at('namespace', asNamespace, request.namespace),
    dryRun: request.dryRun === true,
    object: request.object,
  };
}

/** Checks the request's object, so that a fault names its whole path. */
export function readObject<T>({ object }: ReviewRequest, check: (value: unknown) => T): T {
  return at('request', (value) => at('object', check, value), object);
}

/** The response, as JSON. */
export function writeReview(uid: string, { operations, warnings }: Verdict): string {
  // Base64 needs no escaping, so the patch, which is most of the answer, is not scanned a second time.
  const patch =
    operations.length > 0
      ? `,"patchType":"JSONPatch","patch":"${Buffer.from(JSON.stringify(operations)).toString('base64')}"`
      : '';
  const warned = warnings.length > 0 ? `,"warnings":${JSON.stringify(warnings.map(({ message }) => message))}` : '';
  const response = `{"uid":${JSON.stringify(uid)},"allowed":true${patch}${warned}}`;
  return `{"apiVersion":"${API_VERSION}","kind":"AdmissionReview","response":${response}}`;
}
