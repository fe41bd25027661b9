import type { Config } from '../config/config.ts';
import { isPodwireKey } from '../pod/annotations.ts';
import { INJECT } from '../pod/opt-in.ts';
import { fewWarnings, MAX_WARNINGS, type Warning, warning } from '../pod/warnings.ts';
import { type FoundPod, findPod } from '../pod/workloads.ts';
import { mutate } from './mutate.ts';
import type { Mutation } from './types.ts';

export interface ObjectMutation extends FoundPod {
  mutation: Mutation;
}

/** What podwire does to a manifest's pod or pod template; nothing for a kind that has none. Throws a ShapeError. */
export function mutateObject(
  object: Record<string, unknown>,
  namespace: string | undefined,
  config: Config,
): ObjectMutation | undefined {
  const found = findPod(object);
  if (!found) return undefined;
  const mutation = mutate({
    pod: found.pod,
    namespace,
    config,
    origin: found.path.length > 0 ? 'template' : 'manifest',
  });
  return { ...found, mutation: { ...mutation, warnings: fewWarnings([...misplaced(found), ...mutation.warnings]) } };
}

/** podwire's annotations, and its label, on the workload but not on its template. */
function misplaced({ pod, path, outer }: FoundPod): Warning[] {
  const keys = outer.flatMap(({ annotations, labels }) => [
    ...Object.keys(annotations ?? {}).filter(
      (key) => isPodwireKey(key) && pod.metadata?.annotations?.[key] === undefined,
    ),
    ...(labels?.[INJECT] !== undefined && pod.metadata?.labels?.[INJECT] === undefined ? [INJECT] : []),
  ]);
  return keys.slice(0, MAX_WARNINGS / 2).map((key) => warning('misplaced-annotation', key, path.join('.')));
}
