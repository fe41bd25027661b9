import type { Entry, Instance, Problem, Registry } from '../registry.ts';

export interface Changes<I extends Instance> {
  puts: { instance: I; current: I | undefined }[];
  removals: I[];
}

/** What to write so that `current` becomes `desired`. */
export function calculateChanges<I extends Instance>(desired: readonly I[], current: readonly I[]): Changes<I> {
  const left = new Map(current.map((instance) => [instance.key, instance]));
  const puts: Changes<I>['puts'] = [];
  for (const instance of desired) {
    const existing = left.get(instance.key);
    left.delete(instance.key);
    if (existing?.fingerprint !== instance.fingerprint || existing.ready !== instance.ready) {
      puts.push({ instance, current: existing });
    }
  }
  return { puts, removals: [...left.values()] };
}

/** The entries in a registry's terms, without those whose place someone else has taken. */
export function toInstances<I extends Instance>(
  entries: readonly Entry[],
  registry: Pick<Registry<I>, 'toInstance'>,
  foreign: ReadonlySet<string>,
): { instances: I[]; problems: Problem[] } {
  const instances = new Map<string, I>();
  const problems: Problem[] = [];
  for (const entry of entries) {
    const { instance, problems: found } = registry.toInstance(entry);
    problems.push(...found);
    if (!instance) continue;
    if (!foreign.has(instance.key)) instances.set(instance.key, instance);
    else {
      const message = `the registry has an entry ${entry.id} without this cluster's ownership metadata; remove it to have it replaced`;
      problems.push({ reason: 'NotRegistered', message });
    }
  }
  return { instances: [...instances.values()], problems };
}
