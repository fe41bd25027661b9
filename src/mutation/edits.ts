// Rules say what to change in the pod as it came. This turns that into a short patch that replaces nothing of the
// author's: a missing parent is made once, and a list that has items only gains items.
import jsonPatch from 'fast-json-patch';
import type { Operation } from './types.ts';

export type Path = readonly (string | number)[];

type MemberEdit = { kind: 'set'; path: Path; value: unknown } | { kind: 'remove'; path: Path };
type ListEdit = { kind: 'prepend' | 'append'; path: Path; items: readonly unknown[] };
export type Edit = MemberEdit | ListEdit;

export const set = (path: Path, value: unknown): Edit => ({ kind: 'set', path, value });
export const remove = (path: Path): Edit => ({ kind: 'remove', path });
export const prepend = (path: Path, items: readonly unknown[]): Edit => ({ kind: 'prepend', path, items });
export const append = (path: Path, items: readonly unknown[]): Edit => ({ kind: 'append', path, items });

type Parent = Record<string | number, unknown>;

interface Patch {
  object: object;
  operations: Operation[];
  /** The objects and lists that the patch adds, by pointer. */
  made: Map<string, unknown>;
}

/** An object or list that an edit goes into. One that is `fresh` is part of the patch, and is filled in directly. */
interface Place {
  value: unknown;
  pointer: string;
  fresh: boolean;
}

export function toOperations(object: object, edits: readonly Edit[]): Operation[] {
  const patch: Patch = { object, operations: [], made: new Map() };
  // Members first, while the indexes in their paths still hold.
  for (const edit of edits) if (edit.kind === 'set' || edit.kind === 'remove') editMember(patch, edit);
  for (const edit of edits) if (edit.kind === 'prepend' || edit.kind === 'append') editList(patch, edit);
  return patch.operations;
}

function editMember(patch: Patch, edit: MemberEdit): void {
  const key = edit.path.at(-1) ?? '';
  const { value: parent, pointer, fresh } = reach(patch, edit.path.slice(0, -1), 'object');
  const path = `${pointer}/${jsonPatch.escapePathComponent(`${key}`)}`;
  if (edit.kind === 'remove') patch.operations.push({ op: 'remove', path });
  else if (fresh) (parent as Parent)[key] = edit.value;
  else patch.operations.push({ op: typeof key === 'number' ? 'replace' : 'add', path, value: edit.value });
}

function editList(patch: Patch, { kind, path, items }: ListEdit): void {
  const { value: list, pointer, fresh } = reach(patch, path, 'list');
  items.forEach((value, index) => {
    if (!fresh) patch.operations.push({ op: 'add', path: `${pointer}/${kind === 'prepend' ? index : '-'}`, value });
    else if (kind === 'prepend') (list as unknown[]).splice(index, 0, value);
    else (list as unknown[]).push(value);
  });
}

/** Follows a path of podwire's own field names, and makes what is missing, null or an empty list on the way. */
function reach({ object, operations, made }: Patch, path: Path, end: 'object' | 'list'): Place {
  const place: Place = { value: object, pointer: '', fresh: false };
  path.forEach((key, index) => {
    const parent = place.value as Parent;
    place.pointer += `/${key}`;
    place.value = parent[key];
    if (place.value != null && !(Array.isArray(place.value) && place.value.length === 0)) return;

    place.value = made.get(place.pointer);
    if (place.value === undefined) {
      place.value = end === 'list' && index === path.length - 1 ? [] : {};
      made.set(place.pointer, place.value);
      if (place.fresh) parent[key] = place.value;
      else operations.push({ op: 'add', path: place.pointer, value: place.value });
    }
    place.fresh = true;
  });
  return place;
}
