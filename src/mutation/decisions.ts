// A decision is data with a code. Logs, metrics and `preview --explain` only render it.

import { clip } from '../base/text.ts';
import type { SettingSource } from '../config/profile.ts';

const REASONS = {
  'opted-out': 'left alone, as asked',
  'mirror-pod': 'left alone: a mirror pod only reflects what a kubelet already runs',
  'already-set': 'nothing to add',
  'not-asked': 'nothing is asked for',
  added: 'added',
  'probe-uses-variable': 'left out, since an exec probe names it',
  'too-many-containers': 'left out, since the pod could not be stored with them',
  'facts-off': 'left out, since node facts are off',
  'at-binding': 'written when the pod is bound to a node',
  'stale-facts-removed': 'removed facts that are not known to be true',
  'facts-missing': "the pod lacks its node's facts",
  'turned-off': 'turned off',
  'link-in-use': 'kept, since the pod uses a link variable',
  windows: 'left alone: Windows has no ndots, and searches one suffix',
  'not-cluster-dns': 'only what annotations ask for, since cluster DNS is not plainly in use',
  'ndots-set': 'ndots set',
  'ndots-raised': 'ndots raised, so that musl finds a short cluster name',
  'ndots-kept': 'ndots kept',
  'searches-added': 'search domains added',
  'searches-left-out': 'search domains left out, to keep within a limit',
  'options-added': 'options added',
  'names-qualified': 'the cluster domain appended to *.svc names',
  'bare-pod': 'left as written, so that the Pod can be applied again',
};

const SOURCES: Record<SettingSource, string> = {
  spec: "the pod's spec",
  annotation: "the pod's annotations",
  namespace: "the configuration's block for this namespace",
  configuration: 'the configuration',
  default: 'the defaults',
};

export type DecisionCode = keyof typeof REASONS;

export const DECISION_CODES = Object.keys(REASONS) as readonly DecisionCode[];

export interface Decision {
  /** The rule's name, or `pod` for a decision on the whole pod. */
  rule: string;
  code: DecisionCode;
  /** Whether it changes the pod, or would outside `mode: observe`. */
  changed: boolean;
  source?: SettingSource | undefined;
  /** Names and numbers that say what it is about; never a variable's value. */
  detail?: readonly string[] | undefined;
}

/** One printable line: what was decided, why, and where the setting came from. */
export function explain({ code, detail = [], source }: Decision): string {
  const what = detail.length > 0 ? `: ${clip(detail.join(', '), 300)}` : '';
  return `${REASONS[code]}${what}${source ? ` (from ${SOURCES[source]})` : ''}`;
}
