import type { Entry, Instance, Problem, Registry } from './registry.ts';

export interface Difference<I extends Instance> {
  puts: { instance: I; held: I | undefined }[];
  removals: I[];
}

/** What to write so that `held` becomes `wanted`. */
export function difference<I extends Instance>(wanted: readonly I[], held: readonly I[]): Difference<I> {
  const left = new Map(held.map((instance) => [instance.key, instance]));
  const puts: Difference<I>['puts'] = [];
  for (const instance of wanted) {
    const current = left.get(instance.key);
    left.delete(instance.key);
    if (current?.fingerprint !== instance.fingerprint || current.ready !== instance.ready) {
      puts.push({ instance, held: current });
    }
  }
  return { puts, removals: [...left.values()] };
}

/** The entries in a registry's terms, without those whose place someone else has taken. */
export function shapeAll<I extends Instance>(
  entries: readonly Entry[],
  registry: Pick<Registry<I>, 'shape'>,
  foreign: ReadonlySet<string>,
): { instances: I[]; problems: Problem[] } {
  const instances = new Map<string, I>();
  const problems: Problem[] = [];
  for (const entry of entries) {
    const { instance, problems: found } = registry.shape(entry);
    problems.push(...found);
    if (!instance) continue;
    if (!foreign.has(instance.key)) instances.set(instance.key, instance);
    else {
      const message = `the registry has an entry ${entry.id} without this cluster's marks; remove it to have it replaced`;
      problems.push({ reason: 'NotRegistered', message });
    }
  }
  return { instances: [...instances.values()], problems };
}
