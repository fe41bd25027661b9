// Writes one instance: its registration, its custom health, its removal.
import { quote } from '../../../base/text.ts';
import { EntryError, UNKNOWN } from '../../registry.ts';
import type { Api } from './api.ts';
import { INITIAL_HEALTH } from './attributes.ts';
import { hasCode } from './errors.ts';
import { type CloudMapInstance, misfit } from './instance.ts';
import { Operations } from './operations.ts';
import type { Service, Services } from './services.ts';

/** A change of health shows after about 30 s, and a new instance after "a brief delay". */
const SETTLING_MS = 60_000;
const WAITS_FOR_NEW_INSTANCE_MS = [250, 500, 1000, 2000];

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
    return write && performance.now() - write.at < SETTLING_MS ? write.ready : undefined;
  }

  async put(instance: CloudMapInstance, held: CloudMapInstance | undefined): Promise<void> {
    const attempt = (current: typeof held) =>
      this.#services.using(instance.name, (service) => this.#put(service, instance, current));
    await attempt(held)
      .catch((error: unknown) => {
        // The service was deleted, and whatever was held went before it.
        if (hasCode(error, 'ServiceNotFound')) return attempt(undefined);
        throw error;
      })
      .catch((error: unknown) => this.#blame(instance, error));
  }

  async remove(held: CloudMapInstance): Promise<void> {
    const service = this.#services.get(held.name);
    if (!service) return;
    try {
      await this.#deregister(service, held);
      this.#services.perhapsEmpty(service);
    } catch (error) {
      if (!hasCode(error, 'ServiceNotFound')) this.#blame(held, error);
      this.#services.forget(service);
    }
  }

  async #put(service: Service, instance: CloudMapInstance, held: CloudMapInstance | undefined): Promise<void> {
    // The instance may have been shaped before someone else made the service.
    const refusal = misfit(service, instance.address);
    if (refusal) throw new EntryError(refusal);
    if (!service.customHealth) {
      if (instance.ready) await this.#register(service, instance);
      else if (held) await this.#deregister(service, held);
      return;
    }

    if (held?.fingerprint === instance.fingerprint && (await this.#setHealth(service, instance))) return;
    const { behindAnother } = await this.#register(service, instance);
    // AWS does not say that the initial status applies to an instance that exists.
    const healthInDoubt = behindAnother || held?.ready === !instance.ready || held?.fingerprint === UNKNOWN;
    if (healthInDoubt && !(await this.#setHealth(service, instance))) {
      throw new EntryError('Cloud Map does not show the instance yet, so its health could not be set');
    }
  }

  async #register({ id: ServiceId, customHealth }: Service, instance: CloudMapInstance) {
    const Attributes = { ...instance.attributes, ...(customHealth && { [INITIAL_HEALTH]: healthOf(instance) }) };
    const outcome = await this.#operations.run(instance.key, () =>
      this.#api.call('RegisterInstance', { ServiceId, InstanceId: instance.id, Attributes }),
    );
    this.#remember(instance);
    return outcome;
  }

  /** False if there is no such instance. */
  async #setHealth({ id: ServiceId }: Service, instance: CloudMapInstance): Promise<boolean> {
    const input = { ServiceId, InstanceId: instance.id, Status: healthOf(instance) } as const;
    const found = await this.#onInstance(instance, () => this.#api.call('UpdateInstanceCustomHealthStatus', input));
    if (found) this.#remember(instance);
    return found;
  }

  async #deregister({ id: ServiceId }: Service, held: CloudMapInstance): Promise<void> {
    await this.#onInstance(held, () =>
      this.#operations.run(held.key, () => this.#api.call('DeregisterInstance', { ServiceId, InstanceId: held.id })),
    );
    this.#recent.delete(held.key);
  }

  /** False if there is no such instance. InstanceNotFound also comes for one that was only just registered. */
  async #onInstance({ key, fingerprint }: CloudMapInstance, write: () => Promise<unknown>): Promise<boolean> {
    const mayBeNew = this.justWritten(key) !== undefined || fingerprint === UNKNOWN;
    const waits = mayBeNew ? [...WAITS_FOR_NEW_INSTANCE_MS] : [];
    for (;;) {
      try {
        await write();
        return true;
      } catch (error) {
        if (!hasCode(error, 'InstanceNotFound')) throw error;
      }
      const wait = waits.shift();
      if (wait === undefined) return false;
      await this.#api.wait(wait);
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
  #blame({ name }: CloudMapInstance, error: unknown): never {
    throw hasCode(error, ...REFUSALS) ? new EntryError(`service ${quote(name, 127)}: ${error.message}`) : error;
  }
}
