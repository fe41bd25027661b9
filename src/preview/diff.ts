// A unified diff of one file. The splices already say where it changes, so only those lines are compared: comparing
// whole files takes quadratic time in the number of changes.
import { diffArrays } from 'diff';
import { printable } from '../base/text.ts';
import { applySplices, lineEnd, lineStart, type Splice } from '../yaml/splices.ts';
import { countLines } from '../yaml/syntax.ts';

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

interface Hunk {
  start: number;
  end: number;
  regions: Region[];
}

/** Regions whose context would touch share a hunk. */
function hunksOf(text: string, regions: readonly Region[]): Hunk[] {
  const hunks: Hunk[] = [];
  for (const region of regions) {
    const [start, end] = [move(text, region.start, -CONTEXT), move(text, region.end, CONTEXT)];
    const last = hunks.at(-1);
    if (last && start <= last.end) {
      last.end = end;
      last.regions.push(region);
    } else hunks.push({ start, end, regions: [region] });
  }
  return hunks;
}

function linesOfHunk(text: string, { start, end, regions }: Hunk): string[] {
  const context = (from: number, to: number): string[] => linesOf(text.slice(from, to)).map((line) => ` ${line}`);
  const parts = regions.flatMap((region, index) => [
    compare(text, region),
    context(region.end, regions[index + 1]?.start ?? end),
  ]);
  return context(start, regions[0]?.start ?? end).concat(parts.flat());
}

/** The diff, a hunk at a time, with nothing that a terminal would obey. */
export function* unifiedDiff(name: string, text: string, splices: readonly Splice[]): Generator<string> {
  if (splices.length > 0) yield `--- ${name}\n+++ ${name}\n`;
  let [position, line, gained] = [0, 1, 0];
  for (const hunk of hunksOf(text, regionsOf(text, splices))) {
    const lines = linesOfHunk(text, hunk);
    const without = (sign: string): number => lines.filter((one) => !one.startsWith(sign)).length;
    const [before, after] = [without('+'), without('-')];
    line += countLines(text.slice(position, hunk.start));
    position = hunk.start;
    const body = lines.join('\n').replace(/[^\t\n -~]+/g, printable);
    yield `@@ -${line},${before} +${line + gained},${after} @@\n${body}\n`;
    gained += after - before;
  }
}
