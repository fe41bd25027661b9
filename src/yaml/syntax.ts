// The text of one document in, its syntax tree out, or the cause of its fault in words that say what to do.
import { Composer, type CST, type Document, isCollection, isScalar, Lexer, type ParsedNode, Parser, visit } from 'yaml';

/** Room for the schema in a CustomResourceDefinition, and little enough for the stack. */
export const MAX_DEPTH = 200;
export const TOO_DEEP = `nested more than ${MAX_DEPTH} levels deep`;

/** The parser keeps about 200 bytes for each token, so this keeps a document within Node's default heap. */
const MAX_TOKENS = 5_000_000;

/** How much text may be parsed again to mend one document's indentation. */
const MAX_REPARSED = 4_000_000;

/** A fault in one document. `line` counts from 0. */
export class YamlFault extends Error {
  readonly line: number;

  constructor(text: string, offset: number, cause: string) {
    super(cause);
    this.line = countLines(text.slice(0, offset));
  }
}

export function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** The parser's own words mislead where the text is not YAML yet, or not YAML any more. */
const USUAL_CAUSES: [RegExp, string][] = [
  [/^<{7} /m, 'an unresolved merge conflict; resolve it first'],
  [
    /^ *(?:- +)?(?:[\w./-]+: +)?\{\{/m,
    'an unrendered template ("{{"); render it first, as with "helm template", or put the value in quotes',
  ],
  [/^```/m, 'a Markdown code fence; remove its first and last line'],
  [/^[ \t]*\/[/*]/m, 'JSON has no comments, and those of YAML start with #'],
  [/^ *(?:- +)?[\w./-]+:\xa0/m, 'a no-break space (U+00A0) after the colon; replace it with a plain space'],
  [/^%YAML/m, 'kubectl does not take a %YAML directive; remove the line'],
];

const NEEDS_QUOTES = 'a value that starts with a sign such as *, &, !, |, >, @ or % needs quotes';

/** The parser's messages that help nobody, or that repeat a value, which may be a password. */
const REWORDED: [RegExp, string][] = [
  [/^(?:Alias|Anchor|Block scalar header|Not a YAML token|Plain value cannot start)|\btags?\b/i, NEEDS_QUOTES],
  [/^Invalid escape/, "in double quotes a backslash starts an escape; double it, or use 'single quotes'"],
  [/^Block collections are not allowed within flow/, 'a comma is missing, or a value in brackets needs quotes'],
  [
    /^(?:Nested mappings|Implicit (?:map )?keys|All mapping items|All sequence items)/,
    'check the indentation, the ": " after the key and any commas, and quote a value that holds ": "',
  ],
];

/** The fault at an offset, or the likelier cause if the document shows one. */
export function syntaxFault(text: string, offset: number, cause: string): YamlFault {
  const lineStart = offset > 0 ? text.lastIndexOf('\n', offset - 1) + 1 : 0;
  // Further away, such a sign may be text in a block scalar, as in an alert's template.
  const nearStart = text.lastIndexOf('\n', text.slice(0, lineStart).trimEnd().length - 1) + 1;
  const near = text.slice(nearStart, lineStart) + text.slice(lineStart).split('\n', 2).join('\n');
  for (const [sign, usual] of USUAL_CAUSES) {
    const found = near.search(sign);
    if (found >= 0) return new YamlFault(text, nearStart + found, usual);
  }
  const tabbed = /^ *\t/.test(text.slice(lineStart)) && !/^\s*\{/.test(text);
  return new YamlFault(text, offset, tabbed ? 'a tab in the indentation; YAML takes only spaces there' : cause);
}

function* tokensOf(text: string): Generator<CST.Token> {
  const parser = new Parser();
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) yield token;
    if (parser.stack.length > MAX_DEPTH + 2) throw new YamlFault(text, parser.offset, TOO_DEEP);
    if (++count > MAX_TOKENS) {
      throw new YamlFault(text, 0, 'this one document is too large as YAML; split it with "---", or give it as JSON');
    }
  }
  yield* parser.end();
}

function parse(text: string): { document: Document.Parsed | undefined; fault: YamlFault | undefined } {
  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false, resolveKnownTags: false });
  const [document, second] = composer.compose(tokensOf(text), true, text.length);
  // kubectl takes a comment straight after a quote or a bracket.
  const error = document?.errors.find(({ message }) => !message.startsWith('Comments must be separated'));
  if (error) {
    const cause = REWORDED.find(([words]) => words.test(error.message))?.[1] ?? error.message.replace(/: ".*/s, '');
    return { document, fault: syntaxFault(text, error.pos[0], `not valid YAML or JSON: ${cause}`) };
  }
  const dropped = 'kubectl would drop what follows "..."; start the next document with "---"';
  return { document, fault: second?.contents ? new YamlFault(text, second.contents.range[0], dropped) : undefined };
}

/** The offset after the quote that closes the one at `start`. */
export function endOfQuoted(text: string, start: number): number {
  const mark = text[start];
  for (let at = start + 1; at < text.length; at++) {
    if (mark === '"' ? text[at] === '\\' : text.startsWith("''", at)) at++;
    else if (text[at] === mark) return at + 1;
  }
  return Number.POSITIVE_INFINITY;
}

/** The offset after the quote or bracket that closes the one at `start`, whatever the indentation between. */
function endOfFlow(text: string, start: number): number {
  const marks = /[[\]{}]|(?<![\w.])["']|(?<=\s)#.*/g;
  marks.lastIndex = start;
  let depth = 0;
  for (let found = marks.exec(text); found; found = marks.exec(text)) {
    if ('[{'.includes(found[0])) depth++;
    else if (']}'.includes(found[0])) depth--;
    else if (`"'`.includes(found[0])) marks.lastIndex = Math.min(endOfQuoted(text, found.index), text.length + 1);
    if (depth === 0) return marks.lastIndex;
  }
  return Number.POSITIVE_INFINITY;
}

/**
 * kubectl lets a quoted string or a list in brackets go on at any indentation, and people rely on it. YAML does not,
 * so this indents the first one that the parser cut short. Lines keep their numbers.
 */
function indentCutFlow(text: string, document: Document.Parsed): { text: string; start: number } | undefined {
  let mended: { text: string; start: number } | undefined;
  visit(document, (_key, node) => {
    const flow = isCollection(node) ? node.flow : isScalar(node) && node.type?.startsWith('QUOTE');
    if (!flow) return undefined;
    const [start, cut] = (node as ParsedNode).range;
    const end = endOfFlow(text, start);
    if (end <= cut) return visit.SKIP;
    const indent = ' '.repeat(Math.min(start - text.lastIndexOf('\n', start), 80));
    const inner = text.slice(start, end).replaceAll('\n', `\n${indent}`);
    if (end <= text.length) mended = { text: text.slice(0, start) + inner + text.slice(end), start };
    return visit.BREAK;
  });
  return mended;
}

/** kubectl refuses these too, so YAML that is printed again cannot hold a terminal's escape sequence. */
const FORBIDDEN = /[^\t\n\r\x20-\x7e\x85\xa0-\ufffd]/;

function checkCharacters(text: string): void {
  const at = text.search(FORBIDDEN);
  if (at < 0) return;
  const code = text.charCodeAt(at).toString(16).toUpperCase().padStart(4, '0');
  const advice = code === '0000' ? 'save the file as UTF-8 text' : 'remove it, or write it as an escape in "quotes"';
  throw new YamlFault(text, at, `the control character U+${code} is not allowed; ${advice}`);
}

/** The tree of one document, and the text that its offsets refer to. Throws a YamlFault. */
export function parseTree(source: string): { text: string; root: ParsedNode | null } {
  checkCharacters(source);
  let { document, fault } = parse(source);
  const firstFault = fault;
  let mended = { text: source, start: -1 };
  for (let reparsed = 0; fault; reparsed += mended.text.length) {
    const next = document && indentCutFlow(mended.text, document);
    if (!next || next.start <= mended.start || reparsed > MAX_REPARSED) throw firstFault;
    mended = next;
    ({ document, fault } = parse(mended.text));
  }
  return { text: mended.text, root: document?.contents ?? null };
}
