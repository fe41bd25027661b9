import { nearest } from '../../base/text.ts';
import { ANNOTATIONS } from '../../pod/annotations.ts';
import { containersOf } from '../../pod/containers.ts';
import { escapeDollars, firstReferences } from '../../pod/env.ts';
import { type Edit, insert } from '../edits.ts';
import type { Rule } from '../rule.ts';
import { namedContainer, placeVariables } from '../service-placement.ts';
import { notInPod } from '../settings.ts';

/**
 * `service.podwire.io/*` annotations become `SERVICE_*` variables, as literal text. They go after the container's own,
 * or before the first of those that refers to them.
 */
export const serviceDescription: Rule = ({ pod }, settings, containers) => {
  const named = settings.service.container;
  const isUnknown = named !== undefined && !namedContainer(pod, settings);
  const warnings = isUnknown ? notInPod(ANNOTATIONS.serviceContainer, named, containersOf(pod), nearest) : [];
  if (settings.service.variables.size === 0) return [{ code: 'not-asked', warnings }];

  const edits: Edit[] = [];
  const detail: string[] = [];
  const views = new Map(containers.map((view) => [view.container, view]));
  for (const [{ container, path }, variables] of placeVariables(pod, settings)) {
    const view = views.get(container);
    const own = new Set((view?.env ?? container.env)?.map(({ name }) => name));
    const missing = [...variables]
      .filter(([name]) => !own.has(name) && view?.data.fromEnvFrom(name)?.evidence.kind !== 'ConfigMap')
      .map(([name, text]) => ({ name, value: escapeDollars(text) }));
    if (missing.length === 0) continue;
    const referredToAt = firstReferences(container.env);
    for (const variable of missing)
      edits.push(insert([...path, 'env'], referredToAt.get(variable.name) ?? Infinity, [variable]));
    detail.push(`${missing.map(({ name }) => name).join(', ')} to ${container.name}`);
  }
  if (edits.length === 0) return [{ code: 'already-set', source: 'spec', warnings }];
  return [{ code: 'added', source: 'annotation', detail, edits, warnings }];
};
