/** The wait after so many failures in a row. It doubles up to `maxMs`, and jitter keeps replicas out of step. */
export const retryDelay = (failures: number, maxMs: number, firstMs = 500): number =>
  Math.min(maxMs, firstMs * 2 ** (failures - 1)) * (0.75 + Math.random() / 4);
