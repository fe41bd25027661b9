import { type DataUse, dataUses, keyUses } from '../pod/data-uses.ts';
import { referencesIn } from '../pod/env.ts';
import { guardedContainers, volumesOf } from './containers.ts';
import { whyLeftAlone } from './left-alone.ts';
import { resolveSettings, type Settings } from './settings.ts';
import type { Subject } from './types.ts';

export interface References {
  configMaps: string[];
  secrets: string[];
  services: string[];
}

/** Those of the chosen variables, and of the variables that these refer to. */
function definedUses({ env, variables }: Settings): DataUse[] {
  const names = new Set(env);
  for (const name of names) for (const next of referencesIn(variables.get(name)?.definition.value)) names.add(next);
  return [...names].flatMap((name) => keyUses({ name, ...variables.get(name)?.definition }));
}

/** The objects in the pod's namespace that `mutate` would read. The subject's own Namespace bears on which they are. */
export function referencesOf(subject: Subject): References {
  if (whyLeftAlone(subject.pod)) return { configMaps: [], secrets: [], services: [] };
  const settings = resolveSettings(subject);
  const volumes = volumesOf(subject.pod);
  const names = { ConfigMap: new Set<string>(), Secret: new Set<string>() };
  const containers = guardedContainers(settings).map(({ container }) => container);
  for (const container of containers.concat(subject.pod.spec.ephemeralContainers ?? [])) {
    for (const { kind, name } of dataUses(container, volumes)) names[kind].add(name);
  }
  for (const { kind, name } of definedUses(settings)) names[kind].add(name);
  return { configMaps: [...names.ConfigMap], secrets: [...names.Secret], services: [...settings.linkServices] };
}
