// Writes values as YAML that kubectl, and any other reader, takes for the same values.
import { toJson } from '../base/json.ts';
import { isRecord } from '../base/shape.ts';
import { readPlain } from './scalars.ts';

/** No space, so no comment or `: `. A letter first, so no number or date in any version of YAML. */
const PLAIN = /^[a-zA-Z_/](?:[\w./@:+=[\]'-]*[\w./\]=-])?$/;

/** A value on one line, outside brackets. */
export const toInline = (value: unknown): string =>
  typeof value === 'string' && PLAIN.test(value) && readPlain(value) === value ? value : toJson(value);

export const hasMembers = (value: unknown): boolean =>
  Array.isArray(value) ? value.length > 0 : isRecord(value) && Object.keys(value).length > 0;

export interface Style {
  newline: string;
  /** How far a list's dashes stand in from its key. */
  listIndent: number;
}

/** The style of kubectl's own output. */
export const KUBECTL_STYLE: Style = { newline: '\n', listIndent: 0 };

/** The lines below a key that starts at `column`. */
export const toNested = (value: unknown, column: number, style: Style): string =>
  toBlock(value, column + (Array.isArray(value) ? style.listIndent : 2), style);

/**
 * Whole lines for a map or list that has members. Never a block scalar, which would swallow a comment or an empty
 * line of the author's that follows it.
 */
export function toBlock(value: unknown, column: number, style: Style): string {
  const indent = ' '.repeat(column);
  const inline = (item: unknown): string => toInline(item) + style.newline;
  if (Array.isArray(value)) {
    return value
      .map((item) => `${indent}- ${hasMembers(item) ? toBlock(item, column + 2, style).trimStart() : inline(item)}`)
      .join('');
  }
  return Object.entries(value as object)
    .map(([key, item]) => {
      const rest = hasMembers(item) ? style.newline + toNested(item, column, style) : ` ${inline(item)}`;
      return `${indent}${toInline(key)}:${rest}`;
    })
    .join('');
}
