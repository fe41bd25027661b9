// A unified diff of one file. The splices already say where it changes, so only those lines are compared: comparing
// whole files takes quadratic time in the number of changes.
import { diffArrays } from 'diff';
import { countLines } from '../config/yaml-syntax.ts';
import { printable } from '../pod/text.ts';
import { applySplices, lineEnd, lineStart, type Splice } from './splices.ts';

const CONTEXT = 3;

/** Whole lines, and the splices in them. */
interface Region {
  start: number;
  end: number;
  splices: Splice[];
}

const linesOf = (text: string): string[] => text.split(/\r?\n/).slice(0, -1);

function move(text: string, offset: number, lines: number): number {
  let at = offset;
  for (let count = 0; count < Math.abs(lines); count++) {
    at = lines < 0 ? lineStart(text, Math.max(0, at - 1)) : lineEnd(text, at + 1);
  }
  return at;
}

function regionsOf(text: string, splices: readonly Splice[]): Region[] {
  const regions: Region[] = [];
  for (const splice of splices) {
    const last = regions.at(-1);
    if (last && splice.end < last.end) {
      last.splices.push(splice);
      continue;
    }
    const start = lineStart(text, splice.start);
    const wholeLines = start === splice.start && /(?:^|\n)$/.test(splice.text) && text[splice.end - 1] === '\n';
    const end = lineEnd(text, wholeLines ? splice.end : splice.end + 1);
    if (last && start < last.end) Object.assign(last, { end, splices: [...last.splices, splice] });
    else regions.push({ start, end, splices: [splice] });
  }
  return regions;
}

function compare(text: string, { start, end, splices }: Region): string[] {
  if (start === end) return splices.flatMap((splice) => linesOf(splice.text)).map((line) => `+${line}`);
  const before = text.slice(start, end);
  const moved = splices.map((splice) => ({ ...splice, start: splice.start - start, end: splice.end - start }));
  return diffArrays(linesOf(before), linesOf(applySplices(before, moved))).flatMap(({ added, removed, value }) =>
    value.map((line) => `${added ? '+' : removed ? '-' : ' '}${line}`),
  );
}

/** The lines of the diff, with no line breaks and nothing that a terminal would obey. */
export function unifiedDiff(name: string, text: string, splices: readonly Splice[]): string[] {
  const context = (start: number, end: number): string[] => linesOf(text.slice(start, end)).map((line) => ` ${line}`);
  const hunks: { start: number; end: number; parts: string[][] }[] = [];
  for (const region of regionsOf(text, splices)) {
    let hunk = hunks.at(-1);
    if (!hunk || move(text, hunk.end, 2 * CONTEXT) < region.start) {
      const start = move(text, region.start, -CONTEXT);
      hunk = { start, end: start, parts: [] };
      hunks.push(hunk);
    }
    hunk.parts.push(context(hunk.end, region.start), compare(text, region));
    hunk.end = region.end;
  }

  let [position, line, gained] = [0, 1, 0];
  const body = hunks.flatMap(({ start, end, parts }) => {
    const lines = [...parts.flat(), ...context(end, move(text, end, CONTEXT))];
    const without = (sign: string): number => lines.filter((one) => !one.startsWith(sign)).length;
    line += countLines(text.slice(position, start));
    position = start;
    const header = `@@ -${line},${without('+')} +${line + gained},${without('-')} @@`;
    gained += without('-') - without('+');
    return [header, ...lines.map((one) => (/[^ -~]/.test(one) ? one.replace(/[^\t]+/g, printable) : one))];
  });
  return body.length > 0 ? [`--- ${name}`, `+++ ${name}`, ...body] : [];
}
