// consul-catalog://: entries written straight to the catalog, for clusters with no agents.
import { clip, quote } from '../../../base/text.ts';
import { isOwn, ownerMetadata, ownershipMetadata, type StoredMetadata } from '../../ownership.ts';
import { EntryError, type Registry, type RegistryOptions } from '../../registry.ts';
import type { Consul } from './client.ts';
import {
  type ConsulCheck,
  type ConsulInstance,
  type ConsulService,
  instanceOf,
  membersOf,
  readyCheck,
  serviceFingerprint,
  toListing,
  toService,
} from './service.ts';
import { OperationError, transactions } from './transactions.ts';

type NodeAnswer = { Node?: { Meta: StoredMetadata | null }; Services?: unknown } | null;

export function consulCatalog(consul: Consul, { cluster }: RegistryOptions): Registry<ConsulInstance> {
  // An agent erases what it does not know from under its own node, so the entries need one that has no agent.
  const Node = `podwire-${cluster}`;
  let nodeExists = false;

  const transact = transactions(consul, {
    // Clients use each service's own address. The node has to have one, and this one can never resolve.
    operations: () =>
      nodeExists
        ? []
        : [{ Node: { Verb: 'set', Node: { Node, Address: 'podwire.invalid', Meta: ownerMetadata(cluster) } } }],
    done: () => (nodeExists = true),
    failed: (what) =>
      new Error(`Consul refused the node ${Node}: ${clip(what, 200)}; the token needs node:write on it`),
  });

  async function write(name: string, operations: object[]): Promise<unknown[]> {
    try {
      return await transact(operations);
    } catch (error) {
      if (!(error instanceof OperationError)) throw error;
      if (/missing node/i.test(error.message)) {
        nodeExists = false;
        throw new Error(`Consul has lost the node ${Node}; registering it again`);
      }
      throw new EntryError(
        /permission denied/i.test(error.message)
          ? `Consul denied the write; the token needs service:write on ${quote(name, 255)} and node:write on "${Node}"`
          : `Consul refused ${quote(name)}: ${clip(error.message, 200)}`,
      );
    }
  }

  return {
    // Enough to fill the next transactions while one is on its way.
    concurrency: 124,
    relistMs: 15_000,

    async list() {
      const answer = (await consul('GET', `/v1/catalog/node/${Node}`)) as NodeAnswer;
      if (answer === null) {
        nodeExists = false;
        return { own: [], foreign: [] };
      }
      const services = membersOf<ConsulService>(answer?.Node && (answer.Services ?? {}), 'ID');
      if (!isOwn(cluster, answer.Node?.Meta ?? {})) {
        throw new Error(
          `Consul has a node ${Node} without this cluster's ownership metadata; choose another --cluster-name`,
        );
      }
      nodeExists = true;
      return toListing(services, membersOf<ConsulCheck>(await consul('GET', `/v1/health/node/${Node}`), 'CheckID'), {
        cluster,
      });
    },

    toInstance(entry) {
      const { service, problems } = toService(entry, ownershipMetadata(cluster, entry));
      return { instance: service && instanceOf(service, entry), problems };
    },

    async put(instance) {
      const { key, name, service } = instance;
      const results = (await write(name, [
        { Service: { Verb: 'set', Node, Service: { ...service, Weights: { Passing: 1, Warning: 1 } } } },
        { Check: { Verb: 'set', Check: { ...readyCheck(instance), Node, ServiceID: key, ServiceName: name } } },
      ])) as { Service?: ConsulService }[];
      const stored = results.find((result) => result.Service?.ID === key)?.Service;
      if (!stored || serviceFingerprint(stored) !== instance.fingerprint) {
        throw new EntryError(`Consul accepted ${quote(name)} but did not store it; its log may say why`);
      }
    },

    // Its checks go with it. /v1/catalog/deregister is avoided: there an empty id removes the whole node.
    async remove({ key, name }) {
      await write(name, [{ Service: { Verb: 'delete', Node, Service: { ID: key, Service: name } } }]);
    },
  };
}
