// JSON is YAML too, but JSON.parse reads it in a small part of the time and memory. It gives no positions and takes
// no stream of objects, so these are found here.
import { endOfQuoted, MAX_DEPTH } from './syntax.ts';

function skipSpace(text: string, start: number): number {
  let at = start;
  while (at < text.length && text.charCodeAt(at) <= 32) at++;
  return at;
}

/** Calls `onMark` with each bracket and comma outside strings, until the bracket at `start` closes; gives that offset. */
function scan(text: string, start: number, onMark: (at: number, depth: number) => void): number | undefined {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const mark = text[at];
    if (mark === '"') at = endOfQuoted(text, at) - 1;
    else if (mark === '{' || mark === '[') onMark(at, ++depth);
    else if (mark === ',') onMark(at, depth);
    else if ((mark === '}' || mark === ']') && --depth === 0) return at + 1;
  }
  return undefined;
}

/** The objects of a text that holds nothing else, each with the space after it. */
export function splitObjects(text: string): string[] | undefined {
  const objects: string[] = [];
  for (let start = 0, at = skipSpace(text, 0); at < text.length; start = at) {
    const end = text[at] === '{' ? scan(text, at, () => {}) : undefined;
    if (end === undefined) return undefined;
    at = skipSpace(text, end);
    objects.push(text.slice(start, at));
  }
  return objects.length > 0 ? objects : undefined;
}

/** The object, unless the YAML parser is needed: to report an error, to take a comment, or to keep a long number. */
export function readJson(text: string): unknown {
  let deepest = 0;
  scan(text, 0, (_at, depth) => (deepest = Math.max(deepest, depth)));
  if (deepest > MAX_DEPTH || /[\s:,[]-?\d{16,20}\s*[,\]}]/.test(text)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** For each key or index of the object or list at `start`: where it starts, and where its value does. */
function membersAt(text: string, start: number): Map<string, { at: number; value: number }> {
  const members = new Map<string, { at: number; value: number }>();
  if (text[start] !== '{' && text[start] !== '[') return members;
  scan(text, start, (mark, depth) => {
    if (depth > 1) return;
    const at = skipSpace(text, mark + 1);
    if (text[start] === '[') members.set(String(members.size), { at, value: at });
    else if (text[at] === '"') {
      const end = endOfQuoted(text, at);
      members.set(String(JSON.parse(text.slice(at, end))), { at, value: skipSpace(text, text.indexOf(':', end) + 1) });
    }
  });
  return members;
}

/** Finds where the key or item at the end of a path starts in valid JSON, or its nearest parent that exists. */
export function offsetsInJson(text: string): (path: readonly PropertyKey[]) => number {
  const known = new Map<number, ReturnType<typeof membersAt>>();
  return (path) => {
    const start = skipSpace(text, 0);
    let place = { at: start, value: start };
    for (const step of path) {
      const members = known.get(place.value) ?? membersAt(text, place.value);
      known.set(place.value, members);
      const member = members.get(String(step));
      if (!member) break;
      place = member;
    }
    return place.at;
  };
}
