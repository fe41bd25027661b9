import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { createTimeSlicer } from '../../src/admission/time-slices.ts';

beforeEach(() => vi.useFakeTimers({ toFake: ['performance'] }));
afterEach(() => vi.useRealTimers());

/** Runs jobs whose steps take 1 ms each, beside other work in every turn. Gives the steps of each turn, by job. */
async function stepsByTurn(stepsByJob, otherWorkMs) {
  const turns = [];
  let next;
  function otherWork() {
    vi.advanceTimersByTime(otherWorkMs);
    turns.push('');
    next = setImmediate(otherWork);
  }
  function* job([name, steps]) {
    for (let step = 1; ; step++) {
      vi.advanceTimersByTime(1);
      turns.push(turns.pop() + name);
      if (step === steps) return name;
      yield;
    }
  }
  otherWork();
  const run = createTimeSlicer();
  const results = await Promise.all(Object.entries(stepsByJob).map((entry) => run(job(entry))));
  clearImmediate(next);
  expect(results).toEqual(Object.keys(stepsByJob));
  return turns.filter(Boolean);
}

test('with little else to do, other work runs after each step, however many jobs are under way', async () => {
  expect(await stepsByTurn({ a: 2, b: 2, c: 2 }, 0)).toEqual(['a', 'b', 'c', 'a', 'b', 'c']);
});

test('the jobs together get as much time as the other work takes', async () => {
  expect(await stepsByTurn({ a: 6, b: 4 }, 4)).toEqual(['abab', 'abab', 'aa']);
});

test('under full load a short job ends in its first turn, and nothing waits for more than 10 ms of steps', async () => {
  expect(await stepsByTurn({ a: 21, b: 3 }, 50)).toEqual(['abababaaaa', 'aaaaaaaaaa', 'aaaa']);
});

test('a job that throws does not stop the others', async () => {
  const run = createTimeSlicer();
  const failing = { next: () => JSON.parse('{') };
  await expect(run(failing)).rejects.toThrow(SyntaxError);
  expect(await run({ next: () => ({ done: true, value: 'result' }) })).toBe('result');
});
