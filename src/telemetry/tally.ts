import { Counter, type Registry } from 'prom-client';

export interface Series {
  /** `first:second`, as logs show it. */
  readonly name: string;
  count: number;
}

/**
 * A counter with two labels. It counts in plain numbers and hands them over at a scrape, because prom-client checks and
 * hashes the labels at every increment, and a review makes several.
 */
export function tally(
  registry: Registry,
  name: string,
  help: string,
  labelNames: [string, string],
): (first: string, second: string) => Series {
  const all = new Map<string, Map<string, Series>>();
  const counter: Counter = new Counter({
    name,
    help,
    labelNames,
    registers: [registry],
    collect() {
      counter.reset();
      for (const [first, inner] of all)
        for (const [second, { count }] of inner) counter.labels(first, second).inc(count);
    },
  });

  return (first, second) => {
    let series = all.get(first)?.get(second);
    if (!series) {
      series = { name: `${first}:${second}`, count: 0 };
      all.set(first, (all.get(first) ?? new Map<string, Series>()).set(second, series));
    }
    return series;
  };
}
