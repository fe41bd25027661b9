// How each kind of annotation value is read, and what to say of a bad one.

import { nearest, nearMiss } from '../../base/text.ts';
import { knownVariables } from '../../config/config.ts';
import type { Profile } from '../../config/profile.ts';
import { SERVICE_PREFIX } from '../../pod/annotations.ts';
import {
  type Reader,
  type ResolverOption,
  readDomain,
  readNdots,
  readOption,
  readSwitch,
  SWITCH_WORDS,
} from '../../pod/values.ts';

export const aSwitch: Reader<boolean> = {
  read: readSwitch,
  expected: 'true or false',
  advise(text) {
    const typed = text.trim().toLowerCase();
    // By their letters alone, "0" and "none" are nearest to "on".
    if (/^(?:0|n|f|none|never)$/.test(typed)) return 'did you mean "false"?';
    if (/^(?:1|y|t|always)$/.test(typed)) return 'did you mean "true"?';
    const meant = nearMiss(typed, SWITCH_WORDS);
    return meant ? `did you mean "${meant}"?` : 'ignored';
  },
};

export const aContainer: Reader<string> = {
  read: (text) => /^[a-z0-9][a-z0-9-]{0,62}$/.exec(text.trim().toLowerCase())?.[0],
  expected: "a container's name",
};

export const aDomain: Reader<string> = { read: readDomain, expected: 'a domain name' };

/** The options that take a number. A resolver ignores a mistyped one in silence. Any other name may be a real one. */
const NUMERIC_OPTIONS = ['ndots', 'timeout', 'attempts'];

function isUsable({ name, value = '' }: ResolverOption): boolean {
  if (name === 'ndots') return readNdots(value) !== undefined;
  return NUMERIC_OPTIONS.includes(name) ? /^\d+$/.test(value) : !nearMiss(name, NUMERIC_OPTIONS);
}

export const anOption: Reader<ResolverOption> = {
  read(text) {
    const option = readOption(text);
    return option && isUsable(option) ? option : undefined;
  },
  expected: 'an option such as edns0 or timeout:2',
};

/** An item of `podwire.io/env`, in upper case: `NAME`, `+NAME`, `-NAME` or `NONE`. */
export function aVariable(profile: Profile): Reader<string> {
  const known = knownVariables(profile);
  const name = (text: string): string => text.replace(/^[+-]/, '').toUpperCase();
  return {
    read: (text) => (known.has(name(text)) || text.toUpperCase() === 'NONE' ? text.toUpperCase() : undefined),
    expected: 'a known variable',
    // Kubernetes itself says "host" where podwire says "node".
    advise: (text) => `did you mean ${nearest(name(text).replace(/^HOST_/, 'NODE_'), [...known, 'none'])}?`,
  };
}

/** The annotation that an unknown key was most likely meant to be. */
export function nearestKey(key: string, keys: readonly string[]): string {
  const name = key.slice(key.indexOf('/') + 1, 100).toLowerCase();
  const asService = SERVICE_PREFIX + name.replace(/^service-/, '');
  if (/^(?:se|sv)/i.test(key) || /^(?:service-)?(?:\d+-|check-|(?:name|tags|port|ignore)$)/.test(name))
    return asService;
  const own = `podwire.io/${name}`;
  const containing = keys.filter((known) => known.slice('podwire.io/'.length).includes(name));
  return nearest(own, containing.length > 0 ? containing : keys) ?? '';
}
