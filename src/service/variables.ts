import { SERVICE_PREFIX } from '../pod/annotations.ts';
import { MAX_STRING_BYTES } from '../pod/env.ts';
import type { Maybe, StringMap } from '../pod/schema.ts';
import { type Warning, warning } from '../pod/warnings.ts';

export interface ServiceVariables {
  /** `SERVICE_*` names with their literal text, in the order of the annotations' keys. */
  variables: Map<string, string>;
  warnings: Warning[];
}

/** What the `service.podwire.io/` annotations say, as variables. */
export function serviceVariables(annotations: Maybe<StringMap>): ServiceVariables {
  const variables = new Map<string, string>();
  const warnings: Warning[] = [];
  // The API server sends keys sorted; sorting gives a manifest the same result.
  const keys = Object.keys(annotations ?? {}).filter((key) => key.startsWith(SERVICE_PREFIX));
  for (const key of keys.sort()) {
    const name = `SERVICE_${key.slice(SERVICE_PREFIX.length).replace(/[-.]/g, '_').toUpperCase()}`;
    const text = annotations?.[key] ?? '';
    const why = variables.has(name) ? `another annotation already gives ${name}` : whyUnusable(key, name, text);
    if (why) warnings.push(warning('service-key-unusable', key, why));
    else variables.set(name, text);
  }
  return { variables, warnings };
}

function whyUnusable(key: string, name: string, text: string): string | undefined {
  if (!/^[\w.-]{1,63}$/.test(key.slice(SERVICE_PREFIX.length))) return 'a key is 1 to 63 letters, digits, -, _ or .';
  if (text.includes('\0')) return 'a variable cannot hold a NUL character';
  if (Buffer.byteLength(`${name}=${text}`) >= MAX_STRING_BYTES) return 'Linux allows a variable less than 128 KiB';
  return undefined;
}
