import type { Maybe, Metadata, StringMap } from './schema.ts';
import { readSwitch } from './values.ts';

/** The label that opts in or out, and the annotation that opts out. */
export const INJECT = 'podwire.io/inject';

/** The only label values that the webhook's selectors take; the API server compares them exactly. */
export const ENABLED_VALUES: readonly string[] = ['enabled', 'true'];
export const DISABLED_VALUES: readonly string[] = ['disabled', 'false'];

export const labelEnables = (labels: Maybe<StringMap>): boolean => ENABLED_VALUES.includes(labels?.[INJECT] ?? '');
const labelDisables = (labels: Maybe<StringMap>): boolean => DISABLED_VALUES.includes(labels?.[INJECT] ?? '');

/** How an object asks to be left alone, if it does. A label such as `off` escapes the selectors, but is honoured. */
export function optOut(metadata: Maybe<Metadata>): 'label' | 'annotation' | undefined {
  if (readSwitch(metadata?.labels?.[INJECT] ?? '') === false) return 'label';
  if (readSwitch(metadata?.annotations?.[INJECT] ?? '') === false) return 'annotation';
  return undefined;
}

/** Whether podwire acts on an object, by its own metadata and its namespace's labels. */
export function isOptedIn(metadata: Maybe<Metadata>, namespaceLabels: Maybe<StringMap>): boolean {
  if (labelDisables(namespaceLabels) || optOut(metadata)) return false;
  return labelEnables(namespaceLabels) || labelEnables(metadata?.labels);
}

/** AKS marks its own namespaces with these. */
const AKS_LABELS = Object.entries({ 'control-plane': 'true', 'kubernetes.azure.com/managedby': 'aks' });
const SYSTEM_PRIORITY_CLASSES = ['system-cluster-critical', 'system-node-critical'];

/** Whether `injectByDefault` alone selects an object. It leaves out what a cluster needs to come back after an outage. */
export function isSelectedByDefault(
  { metadata, spec }: { metadata?: Maybe<Metadata>; spec?: { priorityClassName?: Maybe<string> } },
  namespaceLabels: Maybe<StringMap>,
): boolean {
  const isAks = AKS_LABELS.some(([key, value]) => namespaceLabels?.[key] === value);
  if (isAks || namespaceLabels?.[INJECT] !== undefined) return false;
  if (labelEnables(metadata?.labels) || optOut(metadata)) return false;
  return !SYSTEM_PRIORITY_CLASSES.includes(spec?.priorityClassName ?? '');
}
