// Writes one instance: its registration, its custom health, its removal.
import { retryDelay } from '../../../base/backoff.ts';
import { quote } from '../../../base/text.ts';
import { EntryError, priorityOf, UNKNOWN } from '../../registry.ts';
import type { Api } from './api.ts';
import { INITIAL_HEALTH } from './attributes.ts';
import { hasCode } from './errors.ts';
import { type CloudMapInstance, recordMismatch } from './instance.ts';
import { Operations } from './operations.ts';
import type { Service, Services } from './services.ts';

/** A change of health shows after about 30 s, and a new instance after "a brief delay". */
const PROPAGATION_MS = 60_000;
const RETRIES_FOR_NEW_INSTANCE = 4;

/** These may concern one instance or service alone. So may a denial: a policy can list the services. */
const REFUSALS = [
  'AccessDenied',
  'CustomHealthNotFound',
  'InvalidInput',
  'ResourceInUse',
  'ResourceLimitExceeded',
  'ServiceNotFound',
];

const healthOf = ({ ready }: CloudMapInstance) => (ready ? 'HEALTHY' : 'UNHEALTHY');

export class Writer {
  readonly #api: Api;
  readonly #services: Services;
  readonly #operations: Operations;
  /** The last write to each instance, oldest first, while Cloud Map may not show it yet. */
  readonly #recent = new Map<string, { ready: boolean; at: number }>();

  constructor(api: Api, services: Services) {
    this.#api = api;
    this.#services = services;
    this.#operations = new Operations(api);
  }

  /** The readiness that was written a moment ago, if any was. */
  justWritten(key: string): boolean | undefined {
    const write = this.#recent.get(key);
    return write && performance.now() - write.at < PROPAGATION_MS ? write.ready : undefined;
  }

  async put(instance: CloudMapInstance, current: CloudMapInstance | undefined): Promise<void> {
    const attempt = (existing: typeof current) =>
      this.#services.using(instance.name, (service) => this.#put(service, instance, existing));
    await attempt(current)
      .catch((error: unknown) => {
        // The service was deleted, and its instances with it.
        if (hasCode(error, 'ServiceNotFound')) return attempt(undefined);
        throw error;
      })
      .catch((error: unknown) => this.#rethrow(instance, error));
  }

  async remove(current: CloudMapInstance): Promise<void> {
    const service = this.#services.get(current.name);
    if (!service) return;
    try {
      await this.#withdraw(service, current);
      await this.#deregister(service, current);
      this.#services.maybeEmpty(service);
    } catch (error) {
      if (!hasCode(error, 'ServiceNotFound')) this.#rethrow(current, error);
      this.#services.forget(service);
    }
  }

  async #put(service: Service, instance: CloudMapInstance, current: CloudMapInstance | undefined): Promise<void> {
    // The instance may date from before someone else created the service.
    const refusal = recordMismatch(service, instance.address);
    if (refusal) throw new EntryError(refusal);
    if (!service.customHealth) {
      if (instance.ready) await this.#register(service, instance);
      else if (current) await this.#deregister(service, current);
      return;
    }

    if (current?.fingerprint === instance.fingerprint && (await this.#setHealth(service, instance))) return;
    if (!instance.ready) await this.#withdraw(service, current);
    const { afterAnother } = await this.#register(service, instance);
    // AWS does not say that the initial status applies to an instance that exists.
    const healthUnknown = afterAnother || current?.ready === !instance.ready || current?.fingerprint === UNKNOWN;
    if (healthUnknown && !(await this.#setHealth(service, instance))) {
      throw new EntryError('Cloud Map does not show the instance yet, so its health could not be set');
    }
  }

  async #register({ id: ServiceId, customHealth }: Service, instance: CloudMapInstance) {
    const Attributes = { ...instance.attributes, ...(customHealth && { [INITIAL_HEALTH]: healthOf(instance) }) };
    const result = await this.#operations.run(instance.key, () =>
      this.#api.call('RegisterInstance', { ServiceId, InstanceId: instance.id, Attributes }),
    );
    this.#remember(instance);
    return result;
  }

  /** False if there is no such instance. */
  async #setHealth({ id: ServiceId }: Service, instance: CloudMapInstance): Promise<boolean> {
    const input = { ServiceId, InstanceId: instance.id, Status: healthOf(instance) } as const;
    const found = await this.#onInstance(instance, () =>
      this.#api.call('UpdateInstanceCustomHealthStatus', input, !instance.ready),
    );
    if (found) this.#remember(instance);
    return found;
  }

  /** Stops the traffic before an operation that takes seconds. If this fails, the operation still does it. */
  async #withdraw({ id: ServiceId, customHealth }: Service, current: CloudMapInstance | undefined): Promise<void> {
    if (!customHealth || !current || priorityOf(undefined, current) !== 'withdraw') return;
    const input = { ServiceId, InstanceId: current.id, Status: 'UNHEALTHY' } as const;
    await this.#api.call('UpdateInstanceCustomHealthStatus', input, true).catch(() => {});
  }

  async #deregister({ id: ServiceId, customHealth }: Service, current: CloudMapInstance): Promise<void> {
    const urgent = !customHealth && priorityOf(undefined, current) === 'withdraw';
    await this.#onInstance(current, () =>
      this.#operations.run(current.key, () =>
        this.#api.call('DeregisterInstance', { ServiceId, InstanceId: current.id }, urgent),
      ),
    );
    this.#recent.delete(current.key);
  }

  /** False if there is no such instance. InstanceNotFound also comes for one that was only just registered. */
  async #onInstance({ key, fingerprint }: CloudMapInstance, write: () => Promise<unknown>): Promise<boolean> {
    const mayBeNew = this.justWritten(key) !== undefined || fingerprint === UNKNOWN;
    for (let failures = 1; ; failures++) {
      try {
        await write();
        return true;
      } catch (error) {
        if (!hasCode(error, 'InstanceNotFound')) throw error;
      }
      if (!mayBeNew || failures > RETRIES_FOR_NEW_INSTANCE) return false;
      await this.#api.wait(retryDelay(failures, 3000, 350));
    }
  }

  #remember({ key, ready }: CloudMapInstance): void {
    this.#recent.delete(key);
    this.#recent.set(key, { ready, at: performance.now() });
    for (const oldest of this.#recent.keys()) {
      if (this.justWritten(oldest) !== undefined) break;
      this.#recent.delete(oldest);
    }
  }

  /** Throws an EntryError for what concerns one instance or service, so that the others go on. */
  #rethrow({ name }: CloudMapInstance, error: unknown): never {
    throw hasCode(error, ...REFUSALS) ? new EntryError(`service ${quote(name, 127)}: ${error.message}`) : error;
  }
}
