import { optOut } from '../pod/opt-in.ts';
import type { Pod } from '../pod/schema.ts';
import type { Decision } from './decisions.ts';

/** The decision that no rule applies to a pod, if that is so. */
export function whyLeftAlone({ metadata }: Pod): Decision | undefined {
  const optedOutBy = optOut(metadata);
  const whole = { rule: 'pod', changed: false };
  if (optedOutBy) return { ...whole, code: 'opted-out', detail: [`the ${optedOutBy} podwire.io/inject`] };
  return metadata?.annotations?.['kubernetes.io/config.mirror'] === undefined
    ? undefined
    : { ...whole, code: 'mirror-pod' };
}
