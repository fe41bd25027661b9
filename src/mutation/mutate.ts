import type { Profile } from '../config/profile.ts';
import type { NodeSummary } from '../pod/node.ts';
import { optOut } from '../pod/opt-in.ts';
import { fewWarnings, type Warning } from '../pod/warnings.ts';
import type { Decision } from './decisions.ts';
import { type Edit, toOperations } from './edits.ts';
import type { Rule } from './rule.ts';
import { dns } from './rules/dns.ts';
import { identity } from './rules/identity.ts';
import { factAnnotations, nodeFacts, setAnnotations } from './rules/node-facts.ts';
import { serviceDescription } from './rules/service-description.ts';
import { serviceLinks } from './rules/service-links.ts';
import { resolveSettings } from './settings.ts';
import type { Mutation, Operation, Subject } from './types.ts';

const RULES: readonly (readonly [string, Rule])[] = [
  ['identity', identity],
  ['node-facts', nodeFacts],
  ['service-links', serviceLinks],
  ['dns', dns],
  ['service-description', serviceDescription],
];

function leftAlone(decision: Pick<Decision, 'code' | 'source' | 'detail'>): Mutation {
  return { operations: [], withheld: [], warnings: [], decisions: [{ rule: 'pod', changed: false, ...decision }] };
}

/** What podwire does to a pod that is opted in. The webhook, `preview` and `audit` all ask here. */
export function mutate(subject: Subject): Mutation {
  const { metadata } = subject.pod;
  const optedOutBy = optOut(metadata);
  if (optedOutBy) return leftAlone({ code: 'opted-out', detail: [`the ${optedOutBy} podwire.io/inject`] });
  if (metadata?.annotations?.['kubernetes.io/config.mirror'] !== undefined) return leftAlone({ code: 'mirror-pod' });

  const settings = resolveSettings(subject);
  const decisions: Decision[] = [];
  const edits: Edit[] = [];
  const warnings: Warning[] = [];
  for (const [rule, decide] of RULES) {
    for (const result of decide(subject, settings)) {
      const { code, source, detail } = result;
      decisions.push({ rule, code, changed: result.edits !== undefined, source, detail });
      result.edits?.forEach((edit) => edits.push(edit));
      // One rule's warnings must not crowd out another's.
      if (result.warnings?.length) warnings.push(...result.warnings.slice(0, 3));
    }
  }

  const operations = toOperations(subject.pod, edits);
  return underMode(settings.mode, operations, fewWarnings(warnings.concat(settings.warnings)), decisions);
}

/** What podwire adds to a pod's Binding. The API server copies its annotations to the pod, before any container starts. */
export function mutateBinding(binding: object, node: NodeSummary, profile: Profile): Mutation {
  const edits = setAnnotations(factAnnotations(node, profile.nodeFacts));
  return underMode(profile.mode, toOperations(binding, edits), [], []);
}

function underMode(
  mode: Profile['mode'],
  operations: Operation[],
  warnings: Warning[],
  decisions: Decision[],
): Mutation {
  return mode === 'observe'
    ? { operations: [], withheld: operations, warnings, decisions }
    : { operations, withheld: [], warnings, decisions };
}
