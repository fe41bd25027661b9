// Which pods the API server sends to podwire.
import { ENABLED_VALUES, INJECT, isOptedIn } from '../pod/opt-in.ts';
import type { Maybe, StringMap } from '../pod/schema.ts';
import type { Installation } from './installation.ts';
import { type Named, selects, unless, type WebhookEntry } from './objects.ts';

/** Whether the API server calls podwire for a pod with these labels in this namespace. */
export type Selection = (namespace: Named, podLabels?: Maybe<StringMap>) => boolean;

/** The webhook's own selectors, with every namespace that the operator left out; the chart's where there are none. */
export async function selectionOf(installation: Installation): Promise<Selection> {
  const entries = (await unless([403], installation.entries('/mutate'))) ?? [];
  if (entries.length > 0) return selectionBy(entries);
  const never = ['kube-system', (await unless([403], installation.deployment()))?.metadata.namespace];
  return ({ metadata }, labels) => !never.includes(metadata.name) && isOptedIn({ labels }, metadata.labels);
}

export const selectionBy =
  (entries: WebhookEntry[]): Selection =>
  ({ metadata }, podLabels) =>
    entries.some(
      ({ namespaceSelector, objectSelector }) =>
        selects(namespaceSelector, metadata.labels ?? {}) && selects(objectSelector, podLabels ?? {}),
    );

export const OPT_IN_LABEL = { [INJECT]: ENABLED_VALUES[0] };

/** The namespace as it would be once it is opted in. */
export const withOptInLabel = ({ metadata }: Named): Named => ({
  metadata: { ...metadata, labels: { ...metadata.labels, ...OPT_IN_LABEL } },
});
