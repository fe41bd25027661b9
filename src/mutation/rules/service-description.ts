import { nearest } from '../../base/text.ts';
import { ANNOTATIONS } from '../../pod/annotations.ts';
import { containersOf } from '../../pod/containers.ts';
import { escapeDollars } from '../../pod/env.ts';
import { append, type Edit } from '../edits.ts';
import type { Rule } from '../rule.ts';
import { namedContainer, placeVariables } from '../service-placement.ts';
import { notInPod } from '../settings.ts';

/** `service.podwire.io/*` annotations become `SERVICE_*` variables, after the container's own, as literal text. */
export const serviceDescription: Rule = ({ pod }, settings) => {
  const named = settings.service.container;
  const isUnknown = named !== undefined && !namedContainer(pod, settings);
  const warnings = isUnknown ? notInPod(ANNOTATIONS.serviceContainer, named, containersOf(pod), nearest) : [];
  if (settings.service.variables.size === 0) return [{ code: 'not-asked', warnings }];

  const edits: Edit[] = [];
  const detail: string[] = [];
  for (const [{ container, path }, variables] of placeVariables(pod, settings)) {
    const own = new Set(container.env?.map(({ name }) => name));
    const missing = [...variables]
      .filter(([name]) => !own.has(name))
      .map(([name, text]) => ({ name, value: escapeDollars(text) }));
    if (missing.length === 0) continue;
    edits.push(append([...path, 'env'], missing));
    detail.push(`${missing.map(({ name }) => name).join(', ')} to ${container.name}`);
  }
  if (edits.length === 0) return [{ code: 'already-set', source: 'spec', warnings }];
  return [{ code: 'added', source: 'annotation', detail, edits, warnings }];
};
