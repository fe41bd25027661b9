// Finds short cluster names in text: those that end in `.svc` or in the pod's namespace. One pass, whatever the text.

export interface ShortName {
  /** As written, references and all, and nothing of the text round it. */
  written: string;
  /** Where it ends in the text. */
  end: number;
  dots: number;
  endsInSvc: boolean;
}

export interface Scope {
  /** In lower case. */
  namespace: string;
  clusterDomain: string;
  /** What references stand for, where that is known. */
  values: ReadonlyMap<string, string>;
}

/** Part of a name: plain characters, `$(NAME)`, `${NAME}` or `$NAME`. */
const PIECE = /[\w.-]+|\$\(([\w.-]+)\)|\$\{(\w+)\}|\$(\w+)/g;

/** Stands for text that is only known at run time. */
const UNKNOWN = '?';

const MAX_NAME_LENGTH = 253;

/** Pieces with nothing between them. */
interface Word {
  start: number;
  end: number;
  /** With references filled in, in lower case. Cut off once it is too long for a name. */
  expanded: string;
}

function wordsIn(text: string, values: Scope['values'], visit: (word: Word) => void): void {
  let word: Word | undefined;
  for (const { 0: piece, 1: kubelet, 2: braced, 3: bare, index } of text.matchAll(PIECE)) {
    if (word?.end !== index) {
      if (word) visit(word);
      word = { start: index, end: index, expanded: '' };
    }
    word.end += piece.length;
    if (word.expanded.length > MAX_NAME_LENGTH) continue;
    const reference = kubelet ?? braced ?? bare;
    word.expanded += reference === undefined ? piece.toLowerCase() : (values.get(reference) ?? UNKNOWN);
  }
  if (word) visit(word);
}

/** What a reference to a variable with this value adds to a name; nothing if the value is not all one word. */
export function asNamePart(value: string, values: Scope['values']): string | undefined {
  let part: string | undefined;
  wordsIn(value, values, ({ start, end, expanded }) => {
    if (start === 0 && end === value.length && expanded.length <= MAX_NAME_LENGTH) part = expanded;
  });
  return part;
}

/** A cheap look, which spares most text the scan. */
export function mayHoldName(text: string, namespace: string): boolean {
  if (text.includes('$')) return true;
  if (!text.includes('.')) return false;
  const lower = text.toLowerCase();
  return lower.includes('.svc') || lower.includes(`.${namespace}`);
}

export function eachShortName(text: string, scope: Scope, visit: (name: ShortName) => void): void {
  wordsIn(text, scope.values, (word) => {
    const name = asShortName(text, word, scope);
    if (name) visit(name);
  });
}

function asShortName(text: string, { start, end, expanded }: Word, scope: Scope): ShortName | undefined {
  const endsInSvc = expanded.endsWith('.svc');
  if (!endsInSvc && !expanded.endsWith(`.${scope.namespace}`)) return undefined;
  if (expanded.length > MAX_NAME_LENGTH || `.${expanded}`.endsWith(`.${scope.clusterDomain}`)) return undefined;

  const before = text.slice(Math.max(0, start - 3), start);
  if (!standsAsHost(before, text.slice(end, end + 64), endsInSvc)) return undefined;

  // A leading dot makes a bare suffix, as in NO_PROXY, unless it follows a part that a shell or template works out.
  const computed = expanded.startsWith('.') && /(?:[)}\]`]|[\w)}]["'])$/.test(before);
  const labels = (computed ? UNKNOWN + expanded : expanded).split('.');
  if (labels.includes('')) return undefined;

  // All of `pod.service.namespace` may hide in the one reference of `$(HOST).svc`.
  const hidden = endsInSvc && labels.length === 2 && labels[0]?.includes(UNKNOWN);
  const written = (computed ? '*' : '') + text.slice(start, end).replace(/^-+/, '');
  return { written, end, dots: hidden ? 3 : labels.length - 1, endsInSvc };
}

function standsAsHost(before: string, after: string, endsInSvc: boolean): boolean {
  // A path, unless it follows `//`, or has a port as in `rs0/mongo.data.svc:27017`.
  if (before.endsWith('/') && !/\/\\?\/$/.test(before) && !/^:\d/.test(after)) return false;
  // The user or password in a URL.
  if (after.startsWith('@') || (before.endsWith(':') && /^[^\s/,;"'?&=|@]*@/.test(after))) return false;
  // A property, as in `-Dspring.profiles.default=on`.
  return endsInSvc || !after.startsWith('=');
}
