import { EntryError, type Instance, type Registry, UNKNOWN } from '../registry.ts';
import type { Changes } from './changes.ts';
import type { CurrentState } from './current.ts';

export interface Write {
  action: 'put' | 'remove';
  instance: Instance;
  /** Nothing if it succeeded. */
  error: Error | undefined;
}

/** Carries out one source's changes, and keeps the state true. It never throws. */
export async function applyChanges<I extends Instance>(
  { puts, removals }: Changes<I>,
  registry: Registry<I>,
  state: CurrentState<I>,
): Promise<Write[]> {
  async function write(action: Write['action'], instance: I, current: I | undefined): Promise<Write> {
    const end = state.begin(instance);
    try {
      await (action === 'put' ? registry.put(instance, current) : registry.remove(instance));
      end(action === 'put' ? instance : undefined);
      return { action, instance, error: undefined };
    } catch (error) {
      end({ ...(current ?? instance), fingerprint: UNKNOWN });
      return { action, instance, error: error instanceof Error ? error : new Error(String(error)) };
    }
  }

  const written = await Promise.all(puts.map(({ instance, current }) => write('put', instance, current)));
  const failed = puts.filter((_, index) => written[index]?.error);
  // An old entry outlives a failed replacement, so that its clients always have somewhere to go.
  const replaced = removals.filter(
    (old) => !failed.some(({ instance }) => instance.ready && instance.port === old.port),
  );
  // But one that must get no traffic goes, if the registry refuses to mark it so.
  const stuck = puts.flatMap(({ instance, current }, index) =>
    written[index]?.error instanceof EntryError && !instance.ready && current?.ready ? [current] : [],
  );
  return [...written, ...(await Promise.all([...replaced, ...stuck].map((old) => write('remove', old, old))))];
}
