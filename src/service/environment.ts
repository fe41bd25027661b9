// A container's own SERVICE_* variables as its process sees them, as far as the pod's object shows.

import { isRecord } from '../base/shape.ts';
import type { Container, Pod } from '../pod/schema.ts';
import { VARIABLE_PREFIX } from './grammar.ts';

/** A container's `SERVICE_*` variables, each once. One that cannot be read has no text. */
export type VariablesOf = (container: Container) => readonly (readonly [name: string, text: string | undefined])[];

/** References can double a text at each step, so one pod may expand only this many characters. */
const EXPANSION_BUDGET = 256 * 1024;

/** A field that the downward API offers. A manifest lacks most, and shows `<status.podIP>` in their place. */
function readField(pod: Pod, fieldPath: string): string {
  const [, path = '', key] = /^([^[]*)(?:\['(.*)'\])?$/s.exec(fieldPath) ?? [];
  const child = (parent: unknown, name: string): unknown =>
    isRecord(parent) && Object.hasOwn(parent, name) ? parent[name] : undefined;
  const value = [...path.split('.'), ...(key === undefined ? [] : [key])].reduce(child, pod);
  if (Array.isArray(value)) return value.map((item) => child(item, 'ip')).join();
  if (typeof value === 'string') return value;
  return key === undefined ? `<${fieldPath}>` : '';
}

/**
 * Gives a reader for the pod's containers. As in the kubelet, `$$` is `$`, `$(NAME)` is an earlier variable, and any
 * other reference stays as it is. A value that depends on a Secret or ConfigMap, which podwire cannot read, is
 * undefined.
 */
export function environmentOf(pod: Pod): VariablesOf {
  let budget = EXPANSION_BUDGET;

  function expand(text: string, known: ReadonlyMap<string, string | undefined>): string | undefined {
    let readable = true;
    const expanded = text.replace(/\$\$|\$\(([^$)]*)\)/g, (whole, name: string | undefined) => {
      if (name === undefined) return '$';
      if (!known.has(name)) return whole;
      const value = known.get(name);
      readable &&= value !== undefined && value.length <= budget;
      if (!readable || value === undefined) return '';
      budget -= value.length;
      return value;
    });
    return readable ? expanded : undefined;
  }

  return ({ env }) => {
    if (!env?.some(({ name }) => name.startsWith(VARIABLE_PREFIX))) return [];
    const known = new Map<string, string | undefined>();
    for (const { name, value, valueFrom } of env) {
      const fieldPath = valueFrom?.fieldRef?.fieldPath;
      if (!valueFrom) known.set(name, expand(value ?? '', known));
      else known.set(name, fieldPath ? readField(pod, fieldPath) : undefined);
    }
    return [...known].filter(([name]) => name.startsWith(VARIABLE_PREFIX));
  };
}
