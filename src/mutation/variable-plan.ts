// Which of the chosen variables one container gets, and where in its `env`. The kubelet expands `$(NAME)` only from
// what stands before it, so a variable goes after all that it refers to, and as early as that allows.

import { escapeDollars, firstReferences, referencesIn } from '../pod/env.ts';
import { serviceOfLink } from '../pod/links.ts';
import type { EnvVar, Pod } from '../pod/schema.ts';
import { CLUSTER_DOMAIN, DEFAULT_VARIABLES } from '../pod/variables.ts';
import { warning } from '../pod/warnings.ts';
import type { ContainerView } from './containers.ts';
import { configMapUnread } from './guards/unread.ts';
import { breaksProbe, lacksSource, ownNameVariables } from './guards/variables.ts';
import type { HeldBack } from './rule.ts';
import type { Settings } from './settings.ts';

interface Added {
  variable: EnvVar;
  /** How many of the author's variables stand before it. */
  index: number;
}

export interface VariablePlan {
  /** In the order that they will have. */
  added: readonly Added[];
  leftOut: readonly (HeldBack & { name: string })[];
}

export const NO_VARIABLES: VariablePlan = { added: [], leftOut: [] };

/** `present` is what the container has without podwire: usable from `index` on. */
type Placement =
  | { is: 'present'; index: number; leftOut?: HeldBack }
  | { is: 'left-out'; leftOut: HeldBack }
  | ({ is: 'added'; needs: string[] } & Added);

const leftOut = (why: HeldBack): Placement => ({ is: 'left-out', leftOut: why });

function definitionOf(name: string, settings: Settings, { described }: ContainerView): EnvVar | undefined {
  if (settings.service.variables.has(name)) {
    const text = described?.get(name);
    return text === undefined ? undefined : { name, value: escapeDollars(text) };
  }
  const variable = settings.variables.get(name);
  if (!variable || (variable.fact && !settings.nodeFacts.enabled)) return undefined;
  return name === CLUSTER_DOMAIN ? { name, value: settings.clusterDomain } : { name, ...variable.definition };
}

/** Gives the function that places a variable, once, after placing those that it refers to. */
function placer(pod: Pod, settings: Settings, view: ContainerView): (name: string) => Placement {
  const { container, data } = view;
  const placements = new Map<string, Placement>();
  const ownNames = ownNameVariables(view);
  let referredToAt: Map<string, number> | undefined;

  function guard(variable: EnvVar): HeldBack | undefined {
    const { name } = variable;
    const evidence = settings.askedVariables.includes(name) ? undefined : ownNames.get(name);
    if (evidence) return { code: 'own-name', evidence, warnings: [warning('own-name', name, evidence)] };
    if (!settings.variables.get(name)?.fact && lacksSource(pod, container, variable)) return { code: 'source-missing' };
    return breaksProbe(container, variable);
  }

  function decide(name: string): Placement {
    const own = container.env?.findLastIndex((variable) => variable.name === name) ?? -1;
    if (own >= 0) return { is: 'present', index: own + 1 };
    const evidence = data.fromEnvFrom(name)?.evidence;
    if (evidence) return { is: 'present', index: 0, leftOut: { code: 'set-by-env-from', evidence } };

    const variable = definitionOf(name, settings, view);
    // The guard on links keeps those that a value refers to.
    if (!variable) return serviceOfLink(name) ? { is: 'present', index: 0 } : leftOut({ code: 'source-missing' });
    const guarded = guard(variable);
    return guarded ? leftOut(guarded) : order(variable);
  }

  function order(variable: EnvVar): Placement {
    const { name } = variable;
    const needs = referencesIn(variable.value);
    let index = 0;
    for (const needed of needs) {
      const placement = place(needed);
      if (placement.is === 'left-out') {
        return leftOut({
          code: 'reference-unmet',
          warnings: [warning('reference-missing', name, container.name, needed)],
        });
      }
      index = Math.max(index, placement.index);
      if (index > 0 && index > ((referredToAt ??= firstReferences(container.env)).get(name) ?? Infinity)) {
        return leftOut({
          code: 'reference-unmet',
          warnings: [warning('reference-order', name, container.name, needed)],
        });
      }
    }
    return { is: 'added', variable, index, needs };
  }

  function place(name: string): Placement {
    const placement = placements.get(name) ?? decide(name);
    placements.set(name, placement);
    return placement;
  }
  return place;
}

export function planVariables(pod: Pod, settings: Settings, view: ContainerView): VariablePlan {
  const place = placer(pod, settings, view);
  const added = new Map<string, Added>();
  function add(name: string): void {
    const placement = place(name);
    if (placement.is !== 'added' || added.has(name)) return;
    placement.needs.forEach(add);
    added.set(name, placement);
  }

  const notAdded: VariablePlan['leftOut'][number][] = [];
  const unread = view.data.unreadEnvFrom;
  for (const name of settings.env) {
    // The rule service-description gives those that annotations describe.
    if (settings.service.variables.has(name) || !definitionOf(name, settings, view)) continue;
    const placement = place(name);
    // Any of them might hide one from `envFrom`. The pod gets those that it may need to start.
    const mayHide = unread && !DEFAULT_VARIABLES.includes(name) && !settings.askedVariables.includes(name);
    if (placement.is !== 'added') {
      if (placement.leftOut) notAdded.push({ name, ...placement.leftOut });
    } else if (mayHide) {
      notAdded.push({ name, ...configMapUnread(unread) });
    } else add(name);
  }
  return {
    added: [...added.values()].sort((a, b) => a.index - b.index),
    leftOut: notAdded.filter(({ name }) => !added.has(name)),
  };
}
