// An entry as an instance's attributes, within Cloud Map's limits.
import { quote } from '../../../base/text.ts';
import { OWNERSHIP_PREFIX } from '../../../service/selection.ts';
import { ownershipMetadata } from '../../ownership.ts';
import type { Entry, Problem } from '../../registry.ts';

export type Attributes = Record<string, string>;

/** Sent with a registration, and no part of an instance's content: it goes stale as readiness changes. */
export const INITIAL_HEALTH = 'AWS_INIT_HEALTH_STATUS';

const MAX_CUSTOM = 30;
const MAX_CHARACTERS = 5000 - `${INITIAL_HEALTH}UNHEALTHY`.length;
const KEY = /^[!-~]{1,255}$/;
const VALUE = /^(?:[!-~][\t -~]{0,1023})?$/;

/** Why no instance can have this attribute. */
function whyInvalid(key: string, value: string): string | undefined {
  if (!KEY.test(key)) return 'a key is 1 to 255 printable ASCII characters, with no spaces';
  // The SDK keeps attributes in a plain object, where the last of these is not a key.
  if (key.startsWith('AWS_') || key.startsWith(OWNERSHIP_PREFIX) || key === '__proto__') return 'the key is reserved';
  return VALUE.test(value) ? undefined : 'a value is up to 1024 printable ASCII characters, and starts with no space';
}

/** Cloud Map's own attributes and the ownership metadata always fit. Tags come next, then metadata while there is room. */
export function attributesFor(cluster: string, entry: Entry): { attributes: Attributes; problems: Problem[] } {
  const ownership = ownershipMetadata(cluster, entry);
  const attributes: Attributes = {
    [entry.address.includes(':') ? 'AWS_INSTANCE_IPV6' : 'AWS_INSTANCE_IPV4']: entry.address,
    AWS_INSTANCE_PORT: String(entry.port),
    ...ownership,
  };
  let slotsLeft = MAX_CUSTOM - Object.keys(ownership).length;
  let characters = MAX_CHARACTERS - Object.entries(attributes).flat().join('').length;
  const problems: Problem[] = [];
  const drop = (what: string, why: string) =>
    problems.push({ reason: 'MetadataDropped', message: `${what} is left out of Cloud Map: ${why}` });

  function add(key: string, value: string): void {
    const size = key.length + value.length;
    let why = Object.hasOwn(attributes, key) ? 'the key is reserved' : whyInvalid(key, value);
    if (slotsLeft === 0) why ??= `an instance has at most ${MAX_CUSTOM} attributes, podwire's own among them`;
    if (size > characters) why ??= "an instance's attributes have at most 5000 characters in all";
    if (why) return void drop(`metadata ${quote(key)}`, why);
    attributes[key] = value;
    slotsLeft--;
    characters -= size;
  }

  let tags = '';
  for (const tag of entry.tags) {
    const longer = `${tags}${tags && ','}${tag.replaceAll(',', '\\,')}`;
    if (VALUE.test(longer)) tags = longer;
    else drop(`tag ${quote(tag)}`, 'the tags together are up to 1024 printable ASCII characters');
  }
  if (tags) add('tags', tags);
  for (const [key, value] of entry.meta) add(key, value);
  return { attributes, problems };
}
