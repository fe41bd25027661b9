// The checks that an agent runs for an entry, and the heartbeats for those with a TTL.
import { messageOf } from '../../../base/errors.ts';
import type { HealthCheck } from '../../../service/health-check.ts';
import type { Log } from '../../../telemetry/log.ts';
import { hostAndPort, type Instance } from '../../registry.ts';
import { type Consul, ConsulError } from './client.ts';

type Checked = Instance & { check?: HealthCheck | undefined };

/** The id that Consul itself gives a service's only check. */
export const checkId = (serviceId: string): string => `service:${serviceId}`;

const duration = (ms: number | undefined): string | undefined => (ms === undefined ? undefined : `${ms}ms`);

export function defineCheck(check: HealthCheck, { key, address, port }: Instance, followsRedirects: boolean): object {
  const common = {
    CheckID: checkId(key),
    Name: `${check.kind.toUpperCase()} check`,
    Status: check.initialStatus,
    DeregisterCriticalServiceAfter: duration(check.deregisterAfterMs),
  };
  if (check.kind === 'ttl') return { ...common, TTL: duration(check.ttlMs) };

  const target = hostAndPort(check.address ?? address, check.port ?? port);
  const probe = { ...common, Interval: duration(check.intervalMs), Timeout: duration(check.timeoutMs) };
  if (check.kind === 'tcp') return { ...probe, TCP: target };
  if (check.kind === 'grpc')
    return { ...probe, GRPC: target, GRPCUseTLS: check.useTls, TLSSkipVerify: check.skipVerify };
  return {
    ...probe,
    HTTP: `${check.kind}://${target}${check.path}`,
    Method: check.method,
    TLSSkipVerify: check.skipVerify,
    // Otherwise the pod could answer with a redirect, and send the agent to any host.
    DisableRedirects: followsRedirects ? undefined : true,
  };
}

export const setStatus = (consul: Consul, id: string, ready: boolean): Promise<unknown> =>
  consul('PUT', `/v1/agent/check/update/${encodeURIComponent(id)}`, { Status: ready ? 'passing' : 'critical' });

/** Older agents answer 500 where newer ones answer 404. */
export const isUnknown = (error: unknown): boolean =>
  error instanceof ConsulError && /unknown (service|check)|does not have associated TTL/i.test(error.body);

/** Three heartbeats in each TTL for every ready entry. One that fails or hangs has no effect on another entry's. */
export class Heartbeats {
  readonly #consul: Consul;
  readonly #log: Log;
  readonly #sentAt = new Map<string, number>();
  readonly #sending = new Set<string>();
  /** The entries whose last heartbeat failed, which has been logged. */
  readonly #failing = new Set<string>();

  constructor(consul: Consul, log: Log) {
    this.#consul = consul;
    this.#log = log;
  }

  async sendDue(desired: Iterable<Checked>): Promise<void> {
    const isDue = ({ key, ready, check }: Checked): boolean =>
      ready &&
      check?.kind === 'ttl' &&
      !this.#sending.has(key) &&
      performance.now() - (this.#sentAt.get(key) ?? -Infinity) >= check.ttlMs / 3;
    await Promise.all([...desired].filter(isDue).map((instance) => this.#send(instance)));
  }

  /** For an entry that was registered or removed. */
  reset(key: string): void {
    this.#sentAt.delete(key);
    this.#failing.delete(key);
  }

  async #send({ key, name }: Checked): Promise<void> {
    this.#sentAt.set(key, performance.now());
    this.#sending.add(key);
    try {
      await setStatus(this.#consul, checkId(key), true);
      this.#failing.delete(key);
    } catch (error) {
      // The reconciler registers an entry that the agent does not have.
      if (isUnknown(error)) return;
      this.#sentAt.delete(key);
      if (!this.#failing.has(key)) this.#log.warn({ key, name, error: messageOf(error) }, 'cannot send a heartbeat');
      this.#failing.add(key);
    } finally {
      this.#sending.delete(key);
    }
  }
}
