import { setImmediate } from 'node:timers/promises';
import { onTestFinished, vi } from 'vitest';
import { checkCloudMap, openCloudMap } from '../../../../src/registrar/registries/cloudmap/cloudmap.ts';
import { EntryError } from '../../../../src/registrar/registry.ts';
import { recordingLog } from '../../../support/log.ts';
import { fakeCloudMap } from './fake.ts';

/** Lets other work run, however long the wait was meant to be. */
const noSleep = (_ms, signal) => setImmediate(undefined, { signal });

/** The adapter, with these as the only AWS_ variables that the SDK sees until the test ends. */
export async function openWith(env, namespace, options) {
  for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  await checkCloudMap(namespace);
  return openCloudMap(namespace, { sleep: noSleep, ...options });
}

/** The attributes of an instance that the contract suite plants. */
export const planted = ({ address, port, meta }) => ({
  AWS_INSTANCE_IPV4: address,
  AWS_INSTANCE_PORT: String(port),
  ...meta,
});

/** An adapter for `cloud` that has read nothing yet. `put` shapes an entry, writes it, and gives the instance. */
export async function adapterFor(cloud, { namespace = 'shop.internal', cluster = 'blue', env = {}, ...more } = {}) {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const { log, lines } = recordingLog();
  const registry = await openWith({ ...cloud.env, ...env }, namespace, { cluster, log, signal: stop.signal, ...more });
  async function put(entry, current) {
    const { instance } = registry.toInstance(entry);
    await registry.put(instance, current);
    return instance;
  }
  return { registry, put, stop, lines };
}

/** A fake with these settings, and an adapter that has listed it after `prepare(cloud)`. */
export async function begin(settings = {}, prepare = (_cloud) => {}) {
  const cloud = await fakeCloudMap(settings);
  prepare(cloud);
  const adapter = await adapterFor(cloud);
  await adapter.registry.list();
  return { cloud, ...adapter };
}

/** What a promise is rejected with: `{ message, entryOnly }`, the latter for an error that holds up no other entry. */
export const failureOf = (promise) =>
  promise.then(
    () => undefined,
    (error) => ({ message: error.message, entryOnly: error instanceof EntryError }),
  );

/** Lets a test move the clock of the adapter and of the fake. Timers stay real. */
export function stoppedClock() {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  return (ms) => vi.advanceTimersByTime(ms);
}
