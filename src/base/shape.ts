// Checks the types in parsed JSON or YAML, in place: nothing is copied, coerced or dropped.
import * as z from 'zod/mini';
import { InputError } from './errors.ts';
import { quote } from './text.ts';

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** `spec.containers[0].env`, `metadata.annotations["podwire.io/ndots"]` */
export function fieldName(path: readonly PropertyKey[]): string {
  const step = (key: PropertyKey): string => {
    if (typeof key !== 'string') return `[${String(key)}]`;
    return /^\w{1,40}$/.test(key) ? `.${key}` : `[${quote(key, 80)}]`;
  };
  return path.map(step).join('').replace(/^\./, '');
}

/** A field of the wrong type. The message names the type found and never the value, which may be a secret. */
export class ShapeError extends InputError {
  readonly path: readonly PropertyKey[];
  readonly problem: string;

  constructor(path: readonly PropertyKey[], problem: string) {
    super(`${fieldName(path)} ${problem}`.trimStart());
    this.path = path;
    this.problem = problem;
  }
}

const TYPE_NAMES: Record<string, string> = {
  array: 'a list',
  boolean: 'true or false',
  object: 'an object',
  record: 'an object',
};

function typeOf(value: unknown): string {
  if (Array.isArray(value)) return 'a list';
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}

function describeIssue(issue: z.core.$ZodRawIssue): string {
  if (issue.code !== 'invalid_type') return 'is not valid';
  const expected = TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`;
  return issue.input == null ? `is missing; it must be ${expected}` : `must be ${expected}, not ${typeOf(issue.input)}`;
}

/** Without `abortEarly`, a body with a million faults would cost a million messages. */
const FIRST_ISSUE = { error: describeIssue, abortEarly: true };

/** Gives the value itself as the schema's type, or throws a ShapeError. `path` leads from the document to the value. */
export type ShapeCheck<T> = (value: unknown, path?: readonly PropertyKey[]) => T;

export function shapeCheck<Schema extends z.ZodMiniType>(schema: Schema): ShapeCheck<z.input<Schema>> {
  let compiled: Schema | undefined;
  return (value, path = []) => {
    compiled ??= z.compile(schema);
    if (z.validate(compiled, value)) return value;
    const [issue] = z.safeParse(schema, value, FIRST_ISSUE).error?.issues ?? [];
    throw new ShapeError([...path, ...(issue?.path ?? [])], issue?.message ?? 'is not valid');
  };
}
