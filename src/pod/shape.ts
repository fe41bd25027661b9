// Checks the type of every field that podwire reads, in place: nothing is copied, coerced or dropped.
// It is written out rather than left to zod because it runs on every review.
import { InputError } from './input-error.ts';
import { quote } from './text.ts';
import type { Metadata, Pod } from './types.ts';

/** A field of the wrong type. The message names the type found and never the value, which may be a secret. */
export class ShapeError extends InputError {
  /** From the checked object down to the field. */
  readonly path: (string | number)[] = [];
  readonly problem: string;

  constructor(expected: string, found: unknown) {
    const problem = found == null ? `is missing; it must be ${expected}` : `must be ${expected}, not ${typeOf(found)}`;
    super(problem);
    this.problem = problem;
  }

  /** Puts the fault under a parent field. */
  under(...parents: (string | number)[]): this {
    this.path.unshift(...parents);
    this.message = `${fieldName(this.path)} ${this.problem}`;
    return this;
  }
}

/** `spec.containers[0].env`, `metadata.annotations["podwire.io/ndots"]` */
export function fieldName(path: readonly PropertyKey[]): string {
  const step = (key: PropertyKey): string => {
    if (typeof key !== 'string') return `[${String(key)}]`;
    return /^\w{1,40}$/.test(key) ? `.${key}` : `[${quote(key, 80)}]`;
  };
  return path.map(step).join('').replace(/^\./, '');
}

function typeOf(value: unknown): string {
  if (Array.isArray(value)) return 'a list';
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

type Check = (value: unknown) => void;

/** Runs a check on a child, so that a fault names the way to it. */
export function at<T>(key: string | number, check: (value: unknown) => T, value: unknown): T {
  try {
    return check(value);
  } catch (error) {
    throw error instanceof ShapeError ? error.under(key) : error;
  }
}

export function asText(value: unknown): string {
  if (typeof value !== 'string') throw new ShapeError('a string', value);
  return value;
}

export function asRecord(value: unknown): Record<string, unknown> {
  if (!isRecord(value)) throw new ShapeError('an object', value);
  return value;
}

const asBoolean: Check = (value) => {
  if (typeof value !== 'boolean') throw new ShapeError('true or false', value);
};

const asNumber: Check = (value) => {
  if (typeof value !== 'number') throw new ShapeError('a number', value);
};

/** Kubernetes reads a null in a list or map of strings as an empty string. */
const asTextOrNull: Check = (value) => {
  if (value !== null) asText(value);
};

const listOf =
  (item: Check): Check =>
  (value) => {
    if (!Array.isArray(value)) throw new ShapeError('a list', value);
    for (let index = 0; index < value.length; index++) at(index, item, value[index]);
  };

const asStringMap: Check = (value) => {
  const map = asRecord(value);
  for (const key of Object.keys(map)) at(key, asTextOrNull, map[key]);
};

function fields(checks: Record<string, Check>, required?: string): Check {
  const entries = Object.entries(checks);
  return (value) => {
    const record = asRecord(value);
    for (const [key, check] of entries) {
      const field = record[key];
      if (field != null || key === required) at(key, check, field);
    }
  };
}

const words = listOf(asTextOrNull);
const host = fields({ host: asText });
const handler = fields({ exec: fields({ command: words }), httpGet: host, tcpSocket: host });
const valueFrom = fields({ fieldRef: fields({ fieldPath: asText }) });

const anyVariable = fields({ name: asText, value: asText, valueFrom }, 'name');

/** Most of a large pod is plain variables, so those are told at a glance. */
const variable: Check = (value) => {
  const plain = isRecord(value) && typeof value.name === 'string' && typeof value.value === 'string';
  if (!plain || value.valueFrom !== undefined) anyVariable(value);
};

const containers = listOf(
  fields(
    {
      name: asText,
      command: words,
      args: words,
      env: listOf(variable),
      ports: listOf(fields({ containerPort: asNumber, protocol: asText })),
      restartPolicy: asText,
      livenessProbe: handler,
      readinessProbe: handler,
      startupProbe: handler,
      lifecycle: fields({ postStart: handler, preStop: handler }),
    },
    'name',
  ),
);

const metadata = fields({
  name: asText,
  generateName: asText,
  namespace: asText,
  labels: asStringMap,
  annotations: asStringMap,
  ownerReferences: listOf(fields({ apiVersion: asText, kind: asText, name: asText, controller: asBoolean })),
});

const spec = fields(
  {
    containers,
    initContainers: containers,
    enableServiceLinks: asBoolean,
    dnsPolicy: asText,
    dnsConfig: fields({ options: listOf(fields({ name: asText, value: asText })), searches: listOf(asText) }),
    hostNetwork: asBoolean,
    nodeName: asText,
    nodeSelector: asStringMap,
    os: fields({ name: asText }),
  },
  'containers',
);

const pod = fields({ metadata, spec }, 'spec');

/** The value itself, as a Pod or pod template. Throws a ShapeError. */
export function asPod(value: unknown): Pod {
  pod(value);
  return value as Pod;
}

/** The value itself, as any object's metadata. Throws a ShapeError. */
export function asMetadata(value: unknown): Metadata {
  if (value == null) return {};
  metadata(value);
  return value as Metadata;
}
