import { ANNOTATIONS } from '../../pod/annotations.ts';
import { escapeDollars } from '../../pod/service-variables.ts';
import { nearest, quote } from '../../pod/text.ts';
import type { Pod } from '../../pod/types.ts';
import { type Warning, warning } from '../../pod/warnings.ts';
import { namedSlot, placeVariables } from '../described.ts';
import { append, type Edit } from '../edits.ts';
import type { Rule } from '../rule.ts';
import { allSlots, type Settings } from '../settings.ts';

/** `service.podwire.io/*` annotations become `SERVICE_*` variables, after the container's own, as literal text. */
export const serviceDescription: Rule = ({ pod }, settings) => {
  const warnings = unknownContainer(pod, settings);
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

function unknownContainer(pod: Pod, settings: Settings): Warning[] {
  const named = settings.service.container;
  if (named === undefined || namedSlot(pod, settings)) return [];
  const names = allSlots(pod).map(({ container }) => container.name.slice(0, 63));
  const advice = `did you mean ${quote(nearest(named, names.slice(0, 100)) ?? '', 20)}?`;
  return [warning('bad-value', ANNOTATIONS.serviceContainer, named, 'in this pod', advice)];
}
