import { expect, onTestFinished, test, vi } from 'vitest';
import { RateLimiter } from '../../../../src/registrar/registries/cloudmap/rate-limiter.ts';

test('while AWS throttles, calls are spaced out, and an urgent one goes before those that wait', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const limiter = new RateLimiter((ms) => new Promise((resolve) => setTimeout(resolve, ms)));
  limiter.throttled(performance.now());
  const begun = performance.now();
  const starts = [false, false, false, true].map((urgent) => limiter.acquire(urgent));
  await vi.runAllTimersAsync();
  expect((await Promise.all(starts)).map((at) => at - begun)).toEqual([50, 75, 100, 25]);
});
