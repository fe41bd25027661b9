// How the kubelet reads a container's variables.
import type { EnvVar, Maybe, Pod } from './schema.ts';

/** The kubelet expands `$(NAME)` in a value, and reads `$$` as `$`. */
export const escapeDollars = (text: string): string => text.replaceAll('$', () => '$$');

/** Linux refuses to start a process with one argument or `NAME=value` of this many bytes (MAX_ARG_STRLEN). */
export const MAX_STRING_BYTES = 128 * 1024;

/** The variables that the kubelet would expand in a text. */
export function referencesIn(text: Maybe<string>): string[] {
  if (!text?.includes('$(')) return [];
  return [...text.matchAll(/\$\$|\$\(([\w.-]{1,253})\)/g)].flatMap(([, name]) => name ?? []);
}

/** For each variable that the values in `env` refer to, the index of the first that does. */
export function firstReferences(env: Maybe<readonly EnvVar[]>): Map<string, number> {
  const first = new Map<string, number>();
  env?.forEach(({ value }, index) => {
    for (const name of referencesIn(value)) if (!first.has(name)) first.set(name, index);
  });
  return first;
}

/** The label or annotation that a `fieldRef` names: null if the pod lacks it, and undefined for any other field. */
export function metadataValue({ metadata }: Pod, fieldPath: string): string | null | undefined {
  const [, field, key = ''] =
    (fieldPath.endsWith(']') && /^metadata\.(labels|annotations)\['(.*)'\]$/.exec(fieldPath)) || [];
  if (field === undefined) return undefined;
  const map = metadata?.[field as 'labels' | 'annotations'] ?? {};
  return Object.hasOwn(map, key) ? (map[key] ?? '') : null;
}
