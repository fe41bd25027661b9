// The AdmissionReview on the wire: a request in, a response out.

import * as z from 'zod/mini';
import { InputError } from '../base/errors.ts';
import { isRecord, shapeCheck } from '../base/shape.ts';
import { clip } from '../base/text.ts';
import type { Decision } from '../mutation/decisions.ts';
import type { Operation } from '../mutation/types.ts';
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
  oldObject: unknown;
}

/** podwire allows every request. */
export interface ReviewResponse {
  /** `observed` would have been `changed`; `ignored` is a request that the route is not for. */
  result: 'changed' | 'observed' | 'unchanged' | 'ignored';
  /** The workload, or the pod itself: `ReplicaSet/web-5d8f`. */
  owner?: string;
  operations: readonly Operation[];
  warnings: readonly Warning[];
  decisions: readonly Decision[];
}

export const IGNORED: ReviewResponse = { result: 'ignored', operations: [], warnings: [], decisions: [] };

/** Asks the API server to repeat the call shortly. */
export class TryAgainError extends Error {}

const optionalText = z.nullish(z.string());
const isNamespace = (name: string): boolean => name === '' || isNamespaceName(name);
const UID_LENGTH = 'must have 1 to 256 characters';

const asRequest = shapeCheck(
  z.object({
    uid: z.string().check(z.minLength(1, UID_LENGTH), z.maxLength(256, UID_LENGTH)),
    operation: z.string(),
    kind: z.object({ kind: z.string(), group: optionalText }),
    subResource: optionalText,
    namespace: z.nullish(z.string().check(z.refine(isNamespace, "is not a namespace's name"))),
    dryRun: z.optional(z.unknown()),
    object: z.optional(z.unknown()),
    oldObject: z.optional(z.unknown()),
  }),
);

/** Where a review holds its objects, for messages about them. */
export const OBJECT = ['request', 'object'];
export const OLD_OBJECT = ['request', 'oldObject'];

/** Throws an InputError that says why a body is not a valid review. */
export function readReview(body: unknown): ReviewRequest {
  if (!isRecord(body) || body.kind !== 'AdmissionReview') throw new InputError('the body is not an AdmissionReview');
  if (body.apiVersion !== API_VERSION) throw new InputError(`apiVersion must be ${API_VERSION}`);
  const { uid, operation, kind, subResource, namespace, dryRun, object, oldObject } = asRequest(body.request, [
    'request',
  ]);
  return {
    uid,
    operation,
    kind: kind.group ? `${kind.group}/${kind.kind}` : kind.kind,
    subResource: subResource || undefined,
    namespace: namespace || undefined,
    dryRun: dryRun === true,
    object,
    oldObject,
  };
}

/** When a request's warnings pass 4096 characters in all, the API server cuts each to this length. */
const MAX_WARNING_LENGTH = 256;

/** kubectl prints a warning apart from the object that caused it, and prints equal warnings only once. */
function warningText(owner: string, { code, message }: Warning): string {
  const text = `: ${message} [${code}]`;
  return clip(owner, MAX_WARNING_LENGTH - text.length) + text;
}

export function writeReview(uid: string, { owner = '', operations, warnings }: ReviewResponse): object {
  const patch = operations.length > 0 ? Buffer.from(JSON.stringify(operations)).toString('base64') : undefined;
  return {
    apiVersion: API_VERSION,
    kind: 'AdmissionReview',
    response: {
      uid,
      allowed: true,
      patchType: patch && 'JSONPatch',
      patch,
      warnings: warnings.length > 0 ? warnings.map((one) => warningText(owner, one)) : undefined,
    },
  };
}
