import { messageOf } from '../base/errors.ts';
import { type NamespaceSummary, summarizeNamespace } from '../pod/namespace.ts';
import type { Metadata } from '../pod/schema.ts';
import type { Log } from '../telemetry/log.ts';
import type { KubeClient } from './client.ts';
import { type Watch, watchResource } from './watch.ts';

export interface NamespaceView {
  /** By name; undefined until the list has been read once. While the watch is interrupted, the last known state. */
  readonly all: ReadonlyMap<string, NamespaceSummary> | undefined;
}

/** Watches only while it is enabled. Errors are logged, never thrown. */
export class NamespaceCache implements NamespaceView {
  readonly #connect: () => Promise<KubeClient>;
  readonly #log: Log;
  #enabled = false;
  #watch: Watch<NamespaceSummary> | undefined;

  constructor(connect: () => Promise<KubeClient>, log: Log) {
    this.#connect = connect;
    this.#log = log;
  }

  get all(): ReadonlyMap<string, NamespaceSummary> | undefined {
    return this.#watch?.synced ? this.#watch.items : undefined;
  }

  /** Undefined while it is disabled. */
  get isCurrent(): boolean | undefined {
    return this.#enabled ? (this.#watch?.healthy ?? false) : undefined;
  }

  /** Resolves once the Namespaces are listed, or at once if they are not needed or there is no cluster. */
  async setEnabled(enabled: boolean): Promise<void> {
    this.#enabled = enabled;
    if (!enabled) {
      this.#watch?.stop();
      this.#watch = undefined;
      return;
    }
    const log = this.#log;
    const client = await this.#connect().catch((error: unknown) => {
      log.error({ error: messageOf(error) }, 'there is no cluster to read Namespaces from');
    });
    if (!client || !this.#enabled) return;
    this.#watch ??= watchResource(client, {
      path: '/api/v1/namespaces',
      keep: ({ metadata }: { metadata: Metadata }) => summarizeNamespace(metadata),
      log,
    });
    await this.#watch.whenSynced;
  }
}
