// Every warning that a pod's author can get. A test holds docs/troubleshooting.md to this table.
// Kubernetes asks for one line of at most 120 characters, so each part that a user wrote has a length of its own.
import { clip, quote } from '../base/text.ts';

const MAX_LENGTH = 120;

/** However much is wrong with a pod, it gets no more warnings than this. */
export const MAX_WARNINGS = 10;

export interface NameToQualify {
  written: string;
  /** What would make it a full name. */
  suffix: string;
  /** False where it may be an outside name that happens to end in the namespace. */
  certain: boolean;
}

function withFullName(problem: string, { written, suffix, certain }: NameToQualify): string {
  const start = `${problem}; ${certain ? '' : 'if it is one, '}`;
  const whole = `${start}write ${written}${suffix}`;
  // A long name is cut at its end, which must not be the part to add.
  return whole.length <= MAX_LENGTH && !written.startsWith('*')
    ? whole
    : `${start}add ${clip(suffix, 36)} to ${written}`;
}

const MESSAGES = {
  'bad-value': (key: string, value: string, expected: string, advice: string) =>
    `${key}: ${quote(value, 28)} is not ${expected}; ${advice}`,
  'unknown-annotation': (key: string, nearest: string) =>
    `${clip(key, 44)} is not a podwire annotation; did you mean ${clip(nearest, 32)}?`,
  'misplaced-annotation': (key: string, template: string) =>
    `${clip(key, 44)} has no effect here; move it to ${template}.metadata`,
  'annotation-as-label': (key: string) => `${clip(key, 60)} has no effect as a label; make it an annotation`,
  'service-key-unusable': (key: string, why: string) => `${clip(key, 52)} is left out: ${why}`,
  'probe-uses-variable': (name: string, container: string) =>
    `podwire leaves ${clip(name, 20)} out of ${quote(container, 20)}: an exec probe names it, and would get nothing`,
  'too-many-containers': () => 'podwire adds no variables: with so many containers the pod could not be stored',
  'link-in-use': (variable: string, service: string) =>
    `podwire keeps service links for ${clip(variable, 40)}; use the DNS name ${clip(service, 28)}`,
  'link-missing': (variable: string, service: string) =>
    `service links are off, so ${clip(variable, 36)} is unset; use the DNS name ${clip(service, 28)}`,
  'links-overridden': () =>
    'enableServiceLinks: true will not hold; add the pod annotation podwire.io/service-links: "true" to keep it',
  'ndots-raised': (ndots: number, name: NameToQualify) =>
    withFullName(`podwire raises ndots to ${ndots} for a short name`, name),
  'ndots-too-low': (ndots: number, name: NameToQualify) =>
    withFullName(`with ndots ${ndots} musl cannot find a short name`, name),
  'search-over-api-limit': (domain: string) =>
    `podwire leaves out the search domain ${clip(domain, 40)}: it would pass the API's limits`,
  'search-over-musl-limit': (domain: string) =>
    `podwire leaves out the search domain ${clip(domain, 36)}: musl would ignore so long a search line`,
  'search-line-too-long': (domain: string) =>
    `with ${clip(domain, 40)} the search line passes 247 characters, and musl ignores all of it`,
  'bare-pod-kept': (field: string) =>
    `podwire leaves ${field} as written: a change would make the next kubectl apply of this Pod fail`,
  'bare-pod-changed': (field: string) =>
    `podwire changes ${field} as annotated, so the next kubectl apply of this Pod will fail`,
  'namespace-unknown': () =>
    'no namespace is known, so its search domain is left out and names that end in it are not guarded; give one with -n',
  'node-facts-off': (name: string) =>
    `${clip(name, 32)} needs node facts; set nodeFacts.enabled: true in podwire's configuration`,
  'node-unknown': (node: string) => `podwire does not know the node ${quote(node, 48)}, so its facts will be empty`,
  'node-facts-unserved': () =>
    'node facts will be empty: they need the label podwire.io/inject: enabled on the namespace, not just the pod',
  'node-facts-too-large': () => "podwire leaves out the node facts: the pod's annotations would pass 256 KiB",
  'only-observing': () =>
    'podwire changes nothing here (mode: observe); its other warnings are about changes that it withholds',
  'more-warnings': () => 'podwire has more warnings; fix those above to see them',
};

export type WarningCode = keyof typeof MESSAGES;

export const WARNING_CODES = Object.keys(MESSAGES) as readonly WarningCode[];

export interface Warning {
  code: WarningCode;
  message: string;
}

export function warning<Code extends WarningCode>(code: Code, ...parts: Parameters<(typeof MESSAGES)[Code]>): Warning {
  const write = MESSAGES[code] as (...parts: unknown[]) => string;
  return { code, message: clip(write(...parts), MAX_LENGTH) };
}

/** Each warning once, and few enough to read. */
export function fewWarnings(warnings: Warning[]): Warning[] {
  if (warnings.length < 2) return warnings;
  const distinct = [...new Map(warnings.map((one) => [one.message, one])).values()];
  if (distinct.length <= MAX_WARNINGS) return distinct;
  return [...distinct.slice(0, MAX_WARNINGS - 1), warning('more-warnings')];
}
