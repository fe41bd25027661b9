import type { Difference } from './difference.ts';
import type { Ledger } from './ledger.ts';
import { EntryError, type Instance, type Registry, UNKNOWN } from './registry.ts';

export interface Write {
  action: 'put' | 'remove';
  instance: Instance;
  /** Nothing if it succeeded. */
  error: Error | undefined;
}

/** Carries out one source's difference, and keeps the ledger true. It never throws. */
export async function applyDifference<I extends Instance>(
  { puts, removals }: Difference<I>,
  registry: Registry<I>,
  ledger: Ledger<I>,
): Promise<Write[]> {
  async function write(action: Write['action'], instance: I, held: I | undefined): Promise<Write> {
    const end = ledger.begin(instance);
    try {
      await (action === 'put' ? registry.put(instance, held) : registry.remove(instance));
      end(action === 'put' ? instance : undefined);
      return { action, instance, error: undefined };
    } catch (error) {
      end({ ...(held ?? instance), fingerprint: UNKNOWN });
      return { action, instance, error: error instanceof Error ? error : new Error(String(error)) };
    }
  }

  const written = await Promise.all(puts.map(({ instance, held }) => write('put', instance, held)));
  const failed = puts.filter((_, index) => written[index]?.error);
  // An old entry outlives a failed replacement, so that its clients always have somewhere to go.
  const replaced = removals.filter(
    (old) => !failed.some(({ instance }) => instance.ready && instance.port === old.port),
  );
  // But one that must get no traffic goes, if the registry refuses to mark it so.
  const stuck = puts.flatMap(({ instance, held }, index) =>
    written[index]?.error instanceof EntryError && !instance.ready && held?.ready ? [held] : [],
  );
  return [...written, ...(await Promise.all([...replaced, ...stuck].map((old) => write('remove', old, old))))];
}
