// What the registrar knows of the cluster, by UID.
import type { Config } from '../../config/config.ts';
import { INJECT, isOptedIn } from '../../pod/opt-in.ts';
import type { Metadata, StringMap } from '../../pod/schema.ts';
import type { Desired, View } from '../reconciler.ts';
import type { Instance } from '../registry.ts';
import { desiredEntries } from './desired.ts';
import type { Hostnames } from './hostnames.ts';
import type { Summary } from './summaries.ts';

export interface ViewOptions {
  cluster: string;
  fromEnv: boolean;
  excluded: readonly string[];
  config: () => Config;
  hostnames: Pick<Hostnames, 'follow'>;
  onChange: (uid: string) => void;
}

/** Of a Namespace, only its opt-in label counts. */
export const summarizeNamespace = ({ metadata }: { metadata?: Metadata }): StringMap => ({
  [INJECT]: metadata?.labels?.[INJECT],
});

export class ClusterView implements View {
  readonly #options: ViewOptions;
  readonly #namespaces = new Map<string, StringMap>();
  readonly #summaries = new Map<string, Summary>();
  /** A StatefulSet's pod comes back under the same name with another UID, perhaps with no deletion seen. */
  readonly #uidByName = new Map<string, string>();

  constructor(options: ViewOptions) {
    this.#options = options;
  }

  setNamespace(name: string, labels: StringMap | undefined): void {
    if (labels) this.#namespaces.set(name, labels);
    else this.#namespaces.delete(name);
    for (const [uid, { source }] of this.#summaries) if (source.namespace === name) this.#options.onChange(uid);
  }

  /** `key` is the object's kind, namespace and name. */
  setObject(key: string, summary: Summary | undefined): void {
    const former = this.#uidByName.get(key);
    if (summary) {
      this.#uidByName.set(key, summary.source.uid);
      this.#summaries.set(summary.source.uid, summary);
      this.#options.onChange(summary.source.uid);
    } else this.#uidByName.delete(key);
    if (former === undefined || former === summary?.source.uid) return;
    this.#summaries.delete(former);
    this.#options.onChange(former);
  }

  uids(): Iterable<string> {
    return this.#summaries.keys();
  }

  desired(uid: string, current: readonly Instance[]): Desired | 'undecided' | undefined {
    const { cluster, fromEnv, excluded, config, hostnames } = this.#options;
    const summary = this.#summaries.get(uid);
    const labels = summary && this.#namespaces.get(summary.source.namespace);
    // Two watches keep no order between them, so an object can be seen before its namespace.
    if (summary && !labels) return 'undecided';

    const isExcluded = ['kube-system', ...excluded].includes(summary?.source.namespace ?? '');
    const selected = summary && !isExcluded && isOptedIn(summary.metadata, labels);
    const answers = hostnames.follow(uid, selected && 'hostnames' in summary ? summary.hostnames : [], current);
    return selected ? desiredEntries(summary, { cluster, fromEnv, config: config(), answers, current }) : undefined;
  }
}
