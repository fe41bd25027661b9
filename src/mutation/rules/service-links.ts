import { warning } from '../../pod/warnings.ts';
import { set } from '../edits.ts';
import { lastApplied } from '../guards/bare-pods.ts';
import { findLinkUse, type LinkUse } from '../guards/link-variables.ts';
import type { Rule } from '../rule.ts';
import type { Settings } from '../settings.ts';
import type { Subject } from '../types.ts';

/** Service links can outgrow the kernel's limit on a process's environment, and clash with names such as REDIS_PORT. */
export const serviceLinks: Rule = (subject, settings) => {
  const { value: keep, source } = settings.serviceLinks;
  const despiteGuard = !keep && source === 'annotation';
  const used = despiteGuard ? undefined : linkInUse(settings);

  if (subject.pod.spec.enableServiceLinks === false) {
    const warnings = used ? [warning('link-missing', used.variable, used.service)] : [];
    return [{ code: 'already-set', source: 'spec', warnings }];
  }
  if (keep) return [{ code: 'opted-out', source }];
  if (used) {
    const warnings = [warning('link-in-use', used.variable, used.service)];
    return [{ code: 'link-in-use', source: 'spec', detail: [used.variable], warnings }];
  }

  const warnings = !despiteGuard && authorWroteTrue(subject) ? [warning('links-overridden')] : [];
  return [{ code: 'turned-off', source, edits: [set(['spec', 'enableServiceLinks'], false)], warnings }];
};

function linkInUse({ containers, variables, service }: Settings): LinkUse | undefined {
  const provided = (name: string): boolean => variables.value.includes(name) || service.variables.has(name);
  for (const { container } of containers) {
    const used = findLinkUse(container, provided);
    if (used) return used;
  }
  return undefined;
}

/** The API server defaults the field to true in a pod, though not in a template. */
function authorWroteTrue(subject: Subject): boolean {
  const { origin, pod } = subject;
  if (origin === 'manifest' || origin === 'template') return pod.spec.enableServiceLinks === true;
  return lastApplied(subject)?.includes('"enableServiceLinks":true') ?? false;
}
