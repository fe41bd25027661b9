// Which container gets which `SERVICE_*` variable. The webhook writes them there, and the registrar reads them so.
import { escapeDollars } from '../pod/service-variables.ts';
import type { Pod } from '../pod/types.ts';
import { allSlots, type Settings, type Slot } from './settings.ts';

type Variables = ReadonlyMap<string, string>;

/** A plain init container has ended before the pod serves anything; a native sidecar has not. */
export const keepsRunning = ({ container, init }: Slot): boolean => !init || container.restartPolicy === 'Always';

const portOf = (name: string): number | undefined => {
  const digits = /^SERVICE_(\d+)_/.exec(name)?.[1];
  return digits === undefined ? undefined : Number(digits);
};

/** The container that `podwire.io/service-container` names, even one that is otherwise skipped. */
export function namedSlot(pod: Pod, { service, slots }: Settings): Slot | undefined {
  const isNamed = ({ container }: Slot): boolean => container.name === service.container;
  return service.container === undefined ? undefined : (slots.find(isNamed) ?? allSlots(pod).find(isNamed));
}

export function placeVariables(pod: Pod, settings: Settings): Map<Slot, Map<string, string>> {
  const { variables } = settings.service;
  const candidates = settings.slots.filter(keepsRunning);
  const held = new Map(candidates.map((slot) => [slot, heldBy(slot, variables)]));
  const owners = portOwners(held);
  const ownerOf = (name: string): Slot | undefined => owners.get(portOf(name));

  const others = [...variables.keys()].filter((name) => !ownerOf(name));
  const othersHeldBy = (slot: Slot): number => held.get(slot)?.filter((name) => !ownerOf(name)).length ?? 0;
  const namedPorts = new Set([...[...variables.keys()].map(portOf), Number(variables.get('SERVICE_PORT'))]);
  const portHolders = new Set([...namedPorts].map((port) => owners.get(port)));
  const defaultName = pod.metadata?.annotations?.['kubectl.kubernetes.io/default-container'];
  const main =
    namedSlot(pod, settings) ??
    candidates.find((slot) => othersHeldBy(slot) === others.length) ??
    candidates.find((slot) => portHolders.has(slot)) ??
    candidates.find(({ container }) => container.name === defaultName) ??
    // A first pass left the author's own value in one of them, and another webhook has put a sidecar in front since.
    candidates.find((slot) => othersHeldBy(slot) > 0 && definesAll(slot, others)) ??
    candidates.find(({ init }) => !init);

  const placed = new Map<Slot, Map<string, string>>();
  for (const [name, text] of variables) {
    const slot = ownerOf(name) ?? main;
    if (slot) placed.set(slot, (placed.get(slot) ?? new Map<string, string>()).set(name, text));
  }
  return placed;
}

function definesAll({ container }: Slot, names: string[]): boolean {
  const own = new Set(container.env?.map(({ name }) => name));
  return names.every((name) => own.has(name));
}

/** The names of the variables that a container already has, with the same text. */
function heldBy({ container }: Slot, variables: Variables): string[] {
  const own = new Map(
    container.env?.map(({ name, value, valueFrom }) => [name, valueFrom ? undefined : (value ?? '')]),
  );
  return [...own]
    .filter(([name, value]) => variables.has(name) && value === escapeDollars(variables.get(name) ?? ''))
    .map(([name]) => name);
}

/**
 * For each port, the first container that declares it. One that already holds a key for the port comes before that,
 * so that a sidecar which another webhook puts in front does not get a second copy.
 */
function portOwners(held: ReadonlyMap<Slot, string[]>): Map<number | undefined, Slot> {
  const first = new Map<number | undefined, Slot>();
  const holding = new Map<number | undefined, Slot>();
  for (const [slot, names] of [...held].reverse()) {
    const heldPorts = new Set(names.map(portOf));
    for (const { containerPort } of slot.container.ports ?? []) {
      if (containerPort != null) (heldPorts.has(containerPort) ? holding : first).set(containerPort, slot);
    }
  }
  return new Map([...first, ...holding]);
}
