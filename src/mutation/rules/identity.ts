import { NODE_FACT_PREFIX } from '../../pod/annotations.ts';
import type { EnvVar } from '../../pod/schema.ts';
import { CLUSTER_DOMAIN, DOWNWARD_VARIABLES } from '../../pod/variables.ts';
import { type Warning, warning } from '../../pod/warnings.ts';
import { type Edit, prepend } from '../edits.ts';
import { isInExecProbe } from '../guards/exec-probes.ts';
import type { Rule, RuleResult } from '../rule.ts';

/** More than this alone would pass the 1.5 MiB that etcd stores of an object. */
const MAX_DEFINITIONS = 50_000;

/** Every container gets the chosen variables before its own, so that `$(POD_IP)` in them expands. */
export const identity: Rule = (_subject, { containers, variables, nodeFacts, clusterDomain }) => {
  const { source } = variables;
  const wanted = variables.value.filter((name) => nodeFacts.enabled || !nodeFacts.facts.has(name));
  if (wanted.length === 0) return [{ code: 'not-asked', source }];
  if (containers.length * wanted.length > MAX_DEFINITIONS) {
    return [{ code: 'too-many-containers', source: 'spec', warnings: [warning('too-many-containers')] }];
  }

  const edits: Edit[] = [];
  const added = new Set<string>();
  const guarded = new Set<string>();
  const warnings: Warning[] = [];
  for (const { container, path } of containers) {
    const missing: EnvVar[] = [];
    for (const name of wanted) {
      if (container.env?.some((own) => own.name === name)) continue;
      // A probe expands only literal values, and reads any other as nothing.
      if (name !== CLUSTER_DOMAIN && isInExecProbe(container, name)) {
        guarded.add(name);
        warnings.push(warning('probe-uses-variable', name, container.name));
      } else {
        added.add(name);
        missing.push(definition(name, clusterDomain));
      }
    }
    if (missing.length > 0) edits.push(prepend([...path, 'env'], missing));
  }

  const results: RuleResult[] = [];
  if (added.size > 0) results.push({ code: 'added', source, detail: [...added], edits });
  if (guarded.size > 0) results.push({ code: 'probe-uses-variable', source: 'spec', detail: [...guarded], warnings });
  return results.length > 0 ? results : [{ code: 'already-set', source: 'spec' }];
};

function definition(name: string, clusterDomain: string): EnvVar {
  if (name === CLUSTER_DOMAIN) return { name, value: clusterDomain };
  const fieldPath = DOWNWARD_VARIABLES.get(name) ?? `metadata.annotations['${NODE_FACT_PREFIX}${name}']`;
  return { name, valueFrom: { fieldRef: { fieldPath } } };
}
