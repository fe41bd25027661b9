import { isPodwireKey } from './annotations.ts';
import type { Maybe, Metadata, StringMap } from './schema.ts';

/** What podwire keeps of a Namespace. */
export interface NamespaceSummary {
  labels: StringMap;
  /** Only podwire's. */
  annotations: StringMap;
}

export function summarizeNamespace(metadata: Maybe<Metadata>): NamespaceSummary {
  const annotations = Object.entries(metadata?.annotations ?? {}).filter(([key]) => isPodwireKey(key));
  return { labels: metadata?.labels ?? {}, annotations: Object.fromEntries(annotations) };
}
