import { getHeapStatistics } from 'node:v8';
import type { Log } from '../telemetry/log.ts';

/** The heap that one entry takes at the peak, which is during a list of the registry. */
const BYTES_PER_ENTRY = 4096;
/** V8 counts its three semi-spaces of 16 MiB in the limit, but keeps no entry there. */
const YOUNG_GENERATION_BYTES = 48 * 2 ** 20;
const WARN_AT = 0.75;

export const maxEntries = (heapLimit = getHeapStatistics().heap_size_limit): number =>
  Math.floor((heapLimit - YOUNG_GENERATION_BYTES) / BYTES_PER_ENTRY);

/** Gives a function that warns each time the number of entries rises near the heap's limit. */
export function capacityWarning(log: Log, max = maxEntries()): (entries: number) => void {
  let warned = false;
  return (entries) => {
    const isNear = entries >= max * WARN_AT;
    if (isNear && !warned) {
      log.warn({ entries, maxEntries: max }, 'the heap is nearly full; raise register.resources.limits.memory');
    }
    warned = isNear;
  };
}
