import { setTimeout as sleep } from 'node:timers/promises';

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The first truthy result of `check`. */
export async function until(what, check, pauseMs = 2, limitMs = 120_000) {
  const deadline = Date.now() + limitMs;
  while (Date.now() < deadline) {
    const result = await check();
    if (result) return result;
    await sleep(pauseMs);
  }
  throw new Error(`timed out waiting for ${what}`);
}
