// consul://: the services of one node's pods, on that node's agent, which runs their checks.

import { clip, quote } from '../../../base/text.ts';
import type { HealthCheck } from '../../../service/health-check.ts';
import { fingerprint, isOwn, ownershipMetadata } from '../../ownership.ts';
import { type Entry, EntryError, hostAndPort, type Registry, type RegistryOptions } from '../../registry.ts';
import { type Consul, ConsulError } from './client.ts';
import {
  type ConsulCheck,
  type ConsulInstance,
  type ConsulService,
  instanceOf,
  membersOf,
  readyCheck,
  readyCheckId,
  toListing,
  toService,
} from './service.ts';

interface AgentInstance extends ConsulInstance {
  check?: HealthCheck | undefined;
}

/** Keeps two nodes' registrars apart, should they ever be given the same agent. */
const NODE_KEY = 'podwire-node';
/** An agent does not give back a check's definition, so its digest is kept in the metadata. */
const CHECK_KEY = 'podwire-check';

/** Readiness is a TTL check that never runs out: it needs no heartbeats, and stopping podwire fails no service. */
const FOREVER = '87600h';

/** The id that Consul itself gives a service's only check. */
const checkId = (serviceId: string): string => `service:${serviceId}`;

const duration = (ms: number | undefined): string | undefined => (ms === undefined ? undefined : `${ms}ms`);

function defineCheck(check: HealthCheck, { key, address, port }: AgentInstance, followsRedirects: boolean): object {
  const common = {
    CheckID: checkId(key),
    Name: `${check.kind.toUpperCase()} check`,
    Status: check.initialStatus,
    DeregisterCriticalServiceAfter: duration(check.deregisterAfterMs),
  };
  if (check.kind === 'ttl') return { ...common, TTL: duration(check.ttlMs) };

  const target = hostAndPort(address, port);
  const probe = { ...common, Interval: duration(check.intervalMs), Timeout: duration(check.timeoutMs) };
  if (check.kind === 'tcp') return { ...probe, TCP: target };
  if (check.kind === 'grpc')
    return { ...probe, GRPC: target, GRPCUseTLS: check.useTls, TLSSkipVerify: check.skipVerify };
  return {
    ...probe,
    HTTP: `${check.kind}://${target}${check.path}`,
    Method: check.method,
    TLSSkipVerify: check.skipVerify,
    // Or the pod could answer with a redirect, and send the agent to any host.
    DisableRedirects: followsRedirects ? undefined : true,
  };
}

const setStatus = (consul: Consul, id: string, ready: boolean): Promise<unknown> =>
  consul('PUT', `/v1/agent/check/update/${encodeURIComponent(id)}`, { Status: ready ? 'passing' : 'critical' });

/** Older agents answer 500 where newer ones answer 404. */
const isUnknown = (error: unknown): boolean =>
  error instanceof ConsulError && /unknown (service|check)|does not have associated TTL/i.test(error.body);

function forEntry(error: unknown, name: string): unknown {
  if (!(error instanceof ConsulError)) return error;
  if (/permission denied/i.test(error.body)) {
    return new EntryError(`Consul denied the write; the token needs service:write on ${quote(name, 255)}`);
  }
  return error.status === 400 ? new EntryError(`Consul refused ${quote(name)}: ${clip(error.body, 200)}`) : error;
}

/** Another node's entries more often mean a mistyped `--node-name` than an agent that two nodes share. */
function otherNodesNoter(node: string, { cluster, log }: RegistryOptions): (services: ConsulService[]) => void {
  const known = new Set([node]);
  return (services) => {
    for (const { Meta: meta } of services) {
      const other = meta && isOwn(cluster, meta) ? meta[NODE_KEY] : undefined;
      if (other === undefined || known.has(other)) continue;
      known.add(other);
      log.warn({ node, other }, "the agent holds another node's entries, which are left alone; is --node-name right?");
    }
  };
}

export function consulAgent(consul: Consul, node: string, options: RegistryOptions): Registry<AgentInstance> {
  const { cluster, log } = options;
  const lastBeats = new Map<string, number>();
  const noteOtherNodes = otherNodesNoter(node, options);
  let warnedOfRedirects = false;

  async function register(instance: AgentInstance, followsRedirects = false): Promise<void> {
    const { Service: Name, ...service } = instance.service ?? {};
    const own = instance.check ? [defineCheck(instance.check, instance, followsRedirects)] : [];
    const body = { ...service, Name, Checks: [{ ...readyCheck(instance), TTL: FOREVER }, ...own] };
    try {
      await consul('PUT', '/v1/agent/service/register?replace-existing-checks=true', body);
    } catch (error) {
      if (followsRedirects || !(error instanceof ConsulError && error.body.includes('"DisableRedirects"'))) throw error;
      if (!warnedOfRedirects) log.warn('this Consul agent lets an HTTP check follow redirects to any host; upgrade it');
      warnedOfRedirects = true;
      await register(instance, true);
    }
  }

  async function put(instance: AgentInstance, current: AgentInstance | undefined): Promise<void> {
    if (current?.fingerprint !== instance.fingerprint) {
      await register(instance);
      lastBeats.delete(instance.key);
    }
    // Registering again keeps the status that a check had, and only an update survives the agent's restart.
    await setStatus(consul, readyCheckId(instance.key), instance.ready);
  }

  async function beat({ key }: AgentInstance): Promise<void> {
    lastBeats.set(key, performance.now());
    try {
      await setStatus(consul, checkId(key), true);
    } catch (error) {
      // One that is not registered, or not yet, is the reconciler's to mend.
      if (isUnknown(error) || forEntry(error, key) instanceof EntryError) return;
      lastBeats.delete(key);
      throw error;
    }
  }

  return {
    concurrency: 4,
    relistMs: 10_000,

    async list() {
      const services = membersOf<ConsulService>(await consul('GET', '/v1/agent/services'), 'ID');
      const checks = membersOf<ConsulCheck>(await consul('GET', '/v1/agent/checks'), 'CheckID');
      noteOtherNodes(services);
      return toListing(services, checks, {
        cluster,
        isOurs: (meta) => meta[NODE_KEY] === node,
        otherChecks: ({ ID, Meta }) => (Meta?.[CHECK_KEY] ? [checkId(ID)] : []),
      });
    },

    toInstance(entry: Entry) {
      const { check } = entry;
      const checkDigest = check && { [CHECK_KEY]: fingerprint([check]) };
      const metadata = { ...ownershipMetadata(cluster, entry), [NODE_KEY]: node, ...checkDigest };
      const { service, problems } = toService(entry, metadata);
      return { instance: service && { ...instanceOf(service, entry), check }, problems };
    },

    async put(instance, current) {
      try {
        await put(instance, current).catch((error: unknown) => {
          // The agent has lost its data since the last list.
          if (isUnknown(error)) return put(instance, undefined);
          throw error;
        });
      } catch (error) {
        throw forEntry(error, instance.name);
      }
    },

    async remove({ key, name }) {
      lastBeats.delete(key);
      try {
        await consul('PUT', `/v1/agent/service/deregister/${encodeURIComponent(key)}`);
      } catch (error) {
        if (!isUnknown(error)) throw forEntry(error, name);
      }
    },

    async prune(desired) {
      const isDue = ({ key, ready, check }: AgentInstance): boolean =>
        ready && check?.kind === 'ttl' && performance.now() - (lastBeats.get(key) ?? -Infinity) >= check.ttlMs / 3;
      await Promise.all([...desired].filter(isDue).map(beat));
    },
  };
}
