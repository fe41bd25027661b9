// musl does not search for a name that has `ndots` dots or more, so a lower `ndots` breaks short cluster names.
import { escapeDollars } from '../../pod/service-variables.ts';
import type { Container } from '../../pod/types.ts';
import { MAX_STRING_BYTES } from '../../pod/variables.ts';
import { type Edit, type Path, set } from '../edits.ts';
import type { Settings, Slot } from '../settings.ts';
import { asNamePart, eachShortName, mayHoldName, type Scope, type ShortName } from './name-scan.ts';
import { eachCommandText, eachText } from './texts.ts';

export interface ShortNames {
  /** The one with the most dots, of those that stay short. */
  longest?: ShortName;
  /** What qualifies the others. */
  edits: Edit[];
}

/** Stands for the namespace of a manifest that names none, so that `web.$(NAMESPACE)` is still found. */
const SOME_NAMESPACE = '<namespace>';

export function findShortNamesInPod(settings: Settings, namespace: string | undefined, qualify: boolean): ShortNames {
  const found: ShortNames = { edits: [] };
  const own = namespace ?? SOME_NAMESPACE;
  for (const slot of settings.slots) {
    let worthScanning = false;
    eachText(slot.container, (text) => (worthScanning ||= mayHoldName(text, own)));
    if (worthScanning) scanContainer(slot, settings, own, qualify, found);
  }
  return found;
}

function scanContainer(slot: Slot, settings: Settings, namespace: string, qualify: boolean, found: ShortNames): void {
  const { container } = slot;
  const { clusterDomain, service } = settings;
  const values = new Map([
    ['NAMESPACE', namespace],
    ['POD_NAMESPACE', namespace],
  ]);
  const scope = { namespace, clusterDomain, values };

  /** Gives the text as it will be. Only text with a `path` can be qualified. */
  function scan(text: string, path?: Path): string {
    const result = qualify && path ? qualified(text, scope) : text;
    if (path && result !== text) found.edits.push(set([...slot.path, ...path], result));
    eachShortName(result, scope, (name) => {
      if (name.dots > (found.longest?.dots ?? 0)) found.longest = name;
    });
    return result;
  }

  const { referenced, continued } = references(container);
  container.env?.forEach(({ name, value, valueFrom }, index) => {
    if (valueFrom?.fieldRef?.fieldPath === 'metadata.namespace') values.set(name, namespace);
    if (!value) return;
    let text = value;
    // A service's description is literal text, and must read the same on a second pass.
    if (mayHoldName(value, namespace) && value !== escapeDollars(service.variables.get(name) ?? '')) {
      text = scan(value, continued.has(name) ? undefined : ['env', index, 'value']);
    }
    if (!referenced.has(name)) return;
    const part = asNamePart(text, values);
    if (part === undefined) values.delete(name);
    else values.set(name, part);
  });
  eachCommandText(container, (text, field, index = 0) => {
    if (mayHoldName(text, namespace)) scan(text, field && [field, index]);
  });
}

/** The variables that a container's text refers to, and those that it continues, as in `$(HOST).cluster.local`. */
function references(container: Container): { referenced: Set<string>; continued: Set<string> } {
  const referenced = new Set<string>();
  const continued = new Set<string>();
  function scan(text: string): void {
    if (!text.includes('$')) return;
    for (const [, kubelet, shell, dot] of text.matchAll(/\$(?:\(([\w.-]+)\)|\{?(\w+)\}?)(["']?\.)?/g)) {
      referenced.add(kubelet ?? shell ?? '');
      if (dot) continued.add(kubelet ?? shell ?? '');
    }
  }
  eachText(container, scan);
  return { referenced, continued };
}

/** The text with the domain after each `.svc` name, unless it would then be too long to start a process with. */
function qualified(text: string, scope: Scope): string {
  const suffix = `.${scope.clusterDomain}`;
  // A variable's name counts too.
  const room = MAX_STRING_BYTES - 256 - Buffer.byteLength(text);
  const ends: number[] = [];
  if (room > 0) eachShortName(text, scope, ({ endsInSvc, end }) => endsInSvc && ends.push(end));
  if (ends.length === 0 || ends.length * suffix.length > room) return text;
  return [0, ...ends].map((start, index) => text.slice(start, ends[index])).join(suffix);
}
