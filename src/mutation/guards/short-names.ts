// musl does not search for a name that has `ndots` dots or more, so a lower `ndots` breaks short cluster names.

import type { PodContainer } from '../../pod/containers.ts';
import { escapeDollars, MAX_STRING_BYTES } from '../../pod/env.ts';
import { type Edit, set } from '../edits.ts';
import type { Settings } from '../settings.ts';
import { asShortName, mayHoldName, type Scope, type ShortName } from './name-scan.ts';
import { eachCommandText, eachText } from './texts.ts';
import { asNamePart, eachWord, type Values } from './tokens.ts';

export interface ShortNames {
  /** The one with the most dots, of those that stay short. */
  longest?: ShortName | undefined;
  /** What qualifies the others. */
  edits: Edit[];
}

/** Stands for the namespace of a manifest that names none, so that `web.$(NAMESPACE)` is still found. */
const SOME_NAMESPACE = '<namespace>';

/** Such a variable holds no name, and must not be quoted in a warning. */
const SECRET = /(?:^|_)(?:PASSWORD|PASSWD|PASS|SECRET|TOKEN)$/i;

const longer = (kept: ShortName | undefined, name: ShortName | undefined): ShortName | undefined =>
  (name?.dots ?? 0) > (kept?.dots ?? 0) ? name : kept;

export function findShortNamesInPod(settings: Settings, namespace: string | undefined, qualify: boolean): ShortNames {
  const scope = { namespace: namespace ?? SOME_NAMESPACE, clusterDomain: settings.clusterDomain };
  const all: ShortNames = { edits: [] };
  for (const one of settings.containers) {
    let worthScanning = false;
    eachText(one.container, (text) => (worthScanning ||= mayHoldName(text, scope.namespace)));
    if (!worthScanning) continue;

    const asWritten = scanContainer(one, settings, scope, false);
    const { longest, edits } =
      qualify && asWritten.safeToQualify ? scanContainer(one, settings, scope, true) : asWritten;
    all.longest = longer(all.longest, longest);
    for (const edit of edits) all.edits.push(edit);
  }
  return all;
}

/** A container's names may have to agree with each other, so if one is unsafe to qualify, all stay as written. */
function scanContainer(
  { container, path }: PodContainer,
  { service }: Settings,
  scope: Scope,
  qualify: boolean,
): ShortNames & { safeToQualify: boolean } {
  const found: ReturnType<typeof scanContainer> = { edits: [], safeToQualify: true };
  // Known before podwire has added them, so that a second pass reads the same names as the first.
  const values = new Map([
    ['NAMESPACE', scope.namespace],
    ['POD_NAMESPACE', scope.namespace],
    ['CLUSTER_DOMAIN', scope.clusterDomain],
  ]);

  /** Gives the text as it will be. Only text with a place can be qualified. */
  function scan(text: string, ...place: (string | number)[]): string {
    if (!mayHoldName(text, scope.namespace)) return text;
    const result = qualify && place.length > 0 ? qualified(text, values, scope) : text;
    if (result !== text) found.edits.push(set([...path, ...place], result));
    eachWord(result, values, (word) => {
      const name = asShortName(result, word, scope);
      found.longest = longer(found.longest, name);
      if (word.continuesSvc || (name?.doubtful && name.endsInSvc)) found.safeToQualify = false;
    });
    return result;
  }

  container.env?.forEach(({ name, value, valueFrom }, index) => {
    if (valueFrom?.fieldRef?.fieldPath === 'metadata.namespace') values.set(name, scope.namespace);
    // A service's description is literal text, and must read the same on a second pass.
    if (!value || SECRET.test(name) || value === escapeDollars(service.variables.get(name) ?? '')) return;
    const part = asNamePart(scan(value, 'env', index, 'value'), values);
    if (part === undefined) values.delete(name);
    else values.set(name, part);
  });
  eachCommandText(container, (text, field, index = 0) => (field ? scan(text, field, index) : scan(text)));
  return found;
}

/** The text with the domain after each `.svc` name, unless it would then be too long to start a process with. */
function qualified(text: string, values: Values, scope: Scope): string {
  const suffix = `.${scope.clusterDomain}`;
  // A variable's name counts too.
  const room = MAX_STRING_BYTES - 256 - Buffer.byteLength(text);
  if (room <= 0) return text;
  const ends: number[] = [];
  eachWord(text, values, (word) => {
    const name = asShortName(text, word, scope);
    // `Orders.svc` names no Service, and a name that ends in a reference is mended where that is defined.
    if (name && name.dots > 1 && name.written.toLowerCase().endsWith('.svc')) ends.push(word.end);
  });
  if (ends.length === 0 || ends.length * suffix.length > room) return text;
  return [0, ...ends].map((start, index) => text.slice(start, ends[index])).join(suffix);
}
