// Shares the event loop between long work and the reviews that arrive meanwhile.
import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';

/** A review takes a few turns of the event loop, and may wait for one slice in each. */
const MIN_SLICE_MS = 1;
const MAX_SLICE_MS = 10;

/**
 * Returns a function that runs a generator to its end. All that are under way take steps in turn, and share one slice
 * of time in each turn of the event loop. A slice lasts as long as the other work before it did: under load a turn is
 * long, and a fixed amount of work in each would miss the deadline.
 */
export function createTimeSlicer(): <Result>(steps: Iterator<void, Result>) => Promise<Result> {
  const oneAtATime = pLimit(1);
  let sliceEnd = 0;

  async function takeStep<Result>(steps: Iterator<void, Result>): Promise<IteratorResult<void, Result>> {
    const paused = performance.now();
    if (paused >= sliceEnd) {
      await nextTurn();
      const resumed = performance.now();
      sliceEnd = resumed + Math.min(Math.max(resumed - paused, MIN_SLICE_MS), MAX_SLICE_MS);
    }
    return steps.next();
  }

  return async (steps) => {
    for (;;) {
      const step = await oneAtATime(() => takeStep(steps));
      if (step.done) return step.value;
    }
  };
}
