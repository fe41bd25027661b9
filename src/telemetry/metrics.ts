import { collectDefaultMetrics, Registry } from 'prom-client';
import { droppedLines } from './log-writer.ts';

/** With the process's own metrics. Sampling the event loop every 10 ms, the default, would keep an idle one busy. */
export function createMetrics(): Registry {
  const register = new Registry();
  collectDefaultMetrics({ register, eventLoopMonitoringPrecision: 100 });
  register.registerMetric(droppedLines);
  return register;
}
