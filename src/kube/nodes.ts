// The few fields of each Node that node facts need.

import { messageOf } from '../base/errors.ts';
import { allProfiles, type Config } from '../config/config.ts';
import type { NodeSummary } from '../pod/node.ts';
import type { StringMap } from '../pod/schema.ts';
import type { Log } from '../telemetry/log.ts';
import type { KubeClient } from './client.ts';
import { type Watch, watchResource } from './watch.ts';

export interface NodeView {
  get(name: string): NodeSummary | undefined;
}

interface Node {
  metadata: { name: string; labels?: StringMap };
  status?: { addresses?: { type: string; address: string }[] };
}

export function summarize(
  { metadata: { name, labels = {} }, status }: Node,
  labelKeys: readonly string[],
): NodeSummary {
  // On a dual-stack node the first address is in the primary family, as NODE_IP is.
  const address = (type: string): string | undefined => status?.addresses?.find((one) => one.type === type)?.address;
  return {
    name,
    labels: Object.fromEntries(labelKeys.filter((key) => Object.hasOwn(labels, key)).map((key) => [key, labels[key]])),
    hostname: address('Hostname'),
    internalDns: address('InternalDNS'),
    externalIp: address('ExternalIP'),
  };
}

/** The node labels that any profile with node facts reads; none when they are off everywhere. */
function labelKeysOf(config: Config): string[] {
  const sources = allProfiles(config).flatMap(({ nodeFacts }) =>
    nodeFacts.enabled ? [...nodeFacts.facts.values()] : [],
  );
  return [...new Set(sources.flatMap(({ label }) => label ?? []))].sort();
}

/** Watches only while the configuration has node facts on. Errors are logged, never thrown. */
export class NodeCache implements NodeView {
  readonly #connect: () => Promise<KubeClient>;
  readonly #log: Log;
  #labelKeys: string[] = [];
  #nodes: Watch<NodeSummary> | undefined;

  constructor(connect: () => Promise<KubeClient>, log: Log) {
    this.#connect = connect;
    this.#log = log;
  }

  get(name: string): NodeSummary | undefined {
    return this.#nodes?.items.get(name);
  }

  get size(): number {
    return this.#nodes?.items.size ?? 0;
  }

  get isCurrent(): boolean {
    return this.#nodes?.healthy ?? false;
  }

  /** Resolves once the Nodes are listed, or at once if they are not needed or there is no cluster. */
  async follow(config: Config): Promise<void> {
    const labelKeys = labelKeysOf(config);
    if (labelKeys.join() === this.#labelKeys.join()) return;
    // The cached Nodes lack the new labels, so they would give wrong facts.
    this.stop();
    this.#labelKeys = labelKeys;
    if (labelKeys.length === 0) return;

    const log = this.#log;
    const client = await this.#connect().catch((error: unknown) => {
      log.error({ error: messageOf(error) }, 'node facts are on, but there is no cluster to read them from');
    });
    if (!client || this.#labelKeys !== labelKeys) return;
    this.#nodes = watchResource(client, {
      path: '/api/v1/nodes',
      // A Node is about 15 kB, and the allocator keeps what the largest page took.
      query: { limit: 25 },
      keep: (node: Node) => summarize(node, labelKeys),
      log,
    });
    await this.#nodes.whenSynced;
  }

  stop(): void {
    this.#nodes?.stop();
    this.#nodes = undefined;
    this.#labelKeys = [];
  }
}
