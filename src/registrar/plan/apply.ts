import { EntryError, type Instance, priorityOf, type Registry, UNKNOWN } from '../registry.ts';
import { type Changes, replaces } from './changes.ts';
import type { CurrentState } from './current.ts';

export interface Write {
  action: 'put' | 'remove';
  instance: Instance;
  /** Undefined if it succeeded. */
  error: Error | undefined;
}

/**
 * Writes one source's changes and records them in `state`. A key that is already being written is skipped.
 * `onWrite` is called as each write ends. This never throws.
 */
export async function applyChanges<I extends Instance>(
  { puts, removals }: Changes<I>,
  registry: Registry<I>,
  state: CurrentState<I>,
  onWrite: (write: Write) => void,
): Promise<void> {
  async function write(action: Write['action'], instance: I, current: I | undefined): Promise<Write | undefined> {
    if (state.isWriting(instance.uid, instance.key)) return undefined;
    const desired = action === 'put' ? instance : undefined;
    const end = state.beginWrite(instance);
    const result: Write = { action, instance, error: undefined };
    try {
      await (desired ? registry.put(desired, current) : registry.remove(instance));
      end(desired);
    } catch (error) {
      // The write may have happened all the same.
      end({
        ...(current ?? instance),
        fingerprint: UNKNOWN,
        healthUnknown: priorityOf(desired, current) !== 'routine',
      });
      result.error = error instanceof Error ? error : new Error(String(error));
    }
    onWrite(result);
    return result;
  }

  /** True if it is written. An entry that must get no traffic is removed if the registry refuses to mark it. */
  async function put(instance: I, current: I | undefined): Promise<boolean> {
    const result = await write('put', instance, current);
    if (result?.error instanceof EntryError && current && priorityOf(instance, current) === 'withdraw') {
      await write('remove', current, current);
    }
    return result !== undefined && !result.error;
  }

  const started = puts.map(({ instance, current }) => ({ instance, written: put(instance, current) }));

  async function remove(old: I): Promise<void> {
    for (const { instance, written } of started) if (replaces(instance, old) && !(await written)) return;
    await write('remove', old, old);
  }

  await Promise.all([...started.map(({ written }) => written), ...removals.map(remove)]);
}
