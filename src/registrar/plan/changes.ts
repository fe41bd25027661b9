import { type Entry, type Instance, type Problem, priorityOf, type Registry } from '../registry.ts';

export interface Changes<I extends Instance> {
  puts: { instance: I; current: I | undefined }[];
  removals: I[];
}

export const isEmpty = ({ puts, removals }: Changes<Instance>): boolean => puts.length + removals.length === 0;

/** What to write so that `current` becomes `desired`. */
export function calculateChanges<I extends Instance>(desired: readonly I[], current: readonly I[]): Changes<I> {
  const remaining = new Map(current.map((instance) => [instance.key, instance]));
  const puts: Changes<I>['puts'] = [];
  for (const instance of desired) {
    const existing = remaining.get(instance.key);
    remaining.delete(instance.key);
    if (existing?.fingerprint !== instance.fingerprint || existing.ready !== instance.ready) {
      puts.push({ instance, current: existing });
    }
  }
  return { puts, removals: [...remaining.values()] };
}

/** An old entry stays until the one that replaces it is written, so that its clients always have somewhere to go. */
export const replaces = (instance: Instance, old: Instance): boolean => instance.ready && instance.port === old.port;

/** Separates the changes that stop or restore an existing entry's traffic from those that can wait their turn. */
export function splitChanges<I extends Instance>({
  puts,
  removals,
}: Changes<I>): Record<'health' | 'routine', Changes<I>> {
  const health: Changes<I> = { puts: [], removals: [] };
  const routine: Changes<I> = { puts: [], removals: [] };
  for (const put of puts) (priorityOf(put.instance, put.current) === 'routine' ? routine : health).puts.push(put);
  for (const old of removals) {
    const canWait = priorityOf(undefined, old) === 'routine' || routine.puts.some((put) => replaces(put.instance, old));
    (canWait ? routine : health).removals.push(old);
  }
  return { health, routine };
}

/** The entries in a registry's terms, except those whose key belongs to someone else. */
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
      const message = `the registry has an entry ${entry.id} that is not this cluster's; remove it to have it replaced`;
      problems.push({ reason: 'NotRegistered', message });
    }
  }
  return { instances: [...instances.values()], problems };
}
