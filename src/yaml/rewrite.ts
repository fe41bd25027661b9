// Makes a document's text mean another value by the fewest changes, so that the rest keeps its author's bytes.
import { isDeepStrictEqual as same } from 'node:util';
import { isAlias, isMap, isSeq, type ParsedNode, visit, type YAMLMap, type YAMLSeq } from 'yaml';
import { isRecord } from '../base/shape.ts';
import { hasMembers, toBlock } from './render.ts';
import {
  append,
  applySplices,
  type Collection,
  prepend,
  removePair,
  replace,
  replaceWords,
  type Source,
  type Splice,
  styleOf,
} from './splices.ts';
import { YamlFault } from './syntax.ts';
import { isMergeKey, keyOf, readYaml, valueAt, type YamlPair, type YamlTree } from './values.ts';

interface Rewriting extends Source {
  tree: YamlTree;
  splices: Splice[];
  /** What each anchored node means once it is changed; undefined where its anchor is gone. */
  anchored: Map<ParsedNode, unknown>;
  /** Whether anything was done but adding lines to a block. */
  intricate: boolean;
}

type Members = Record<string, unknown>;

const own = (record: Members, key: string): unknown => (Object.hasOwn(record, key) ? record[key] : undefined);

function forgetAnchors(work: Rewriting, within: ParsedNode | null, except?: ParsedNode): void {
  visit(within, {
    Node(_key, node) {
      if (node.anchor && node !== except) work.anchored.set(node as ParsedNode, undefined);
    },
  });
}

function overwrite(work: Rewriting, node: ParsedNode, parent: Collection | undefined, value: unknown): void {
  forgetAnchors(work, node, node);
  work.splices.push(...replace(work, node, parent, value));
  work.intricate = true;
}

/** What an alias, or a list of them, will mean if it is left as it is. */
function meaningOf(work: Rewriting, node: ParsedNode | null): unknown {
  if (isSeq(node)) return node.items.map((item) => meaningOf(work, item));
  const target = isAlias(node) ? work.tree.targets.get(node) : undefined;
  return target && work.anchored.has(target) ? work.anchored.get(target) : valueAt(work.tree, node);
}

/** Leaves a merge in place unless its source has gained or lost a key; gives the members that it will then bring. */
function keepMerge(work: Rewriting, map: YAMLMap.Parsed, { value: node }: YamlPair, after: Members): Members[] {
  const before = valueAt(work.tree, node);
  const sources = [meaningOf(work, node)].flat();
  const fits = sources.every((source) => isRecord(source) && Object.keys(source).every((key) => key in after));
  const meant = fits && (isAlias(node) || (isSeq(node) && node.items.every(isAlias))) ? undefined : before;
  if (meant && node) change(work, node, map, before, before);
  return (meant ? [meant].flat() : sources).reverse().filter(isRecord);
}

function changeMap(work: Rewriting, node: YAMLMap.Parsed, before: Members, after: Members): boolean {
  const merges = node.items.filter(({ key }) => isMergeKey(key));
  const losesKey = Object.keys(before).some((key) => !Object.hasOwn(after, key));
  // A key that a merge brings cannot be taken out, and `[a: b]` has no brackets to add to.
  if (losesKey && (node.flow || merges.length > 0 || !hasMembers(after))) return false;
  if (node.flow && work.text[node.range[0]] !== '{') return false;

  const lastPair = new Map<string, YamlPair>();
  for (const pair of node.items) {
    const names = merges.includes(pair)
      ? [valueAt(work.tree, pair.value)].flat().flatMap((source) => Object.keys(source as Members))
      : [keyOf(work.tree, pair.key)];
    for (const name of names) lastPair.set(name, pair);
  }

  const meant = new Map<string, unknown>();
  for (const pair of node.items) {
    const members = merges.includes(pair)
      ? keepMerge(work, node, pair, after).flatMap((source) => Object.entries(source))
      : changePair(work, node, pair, lastPair, [before, after]);
    for (const [key, value] of members) meant.set(key, value);
  }
  // The last of a key's values counts, so what a merge brings is overridden from the end.
  const missing = Object.entries(after).filter(
    ([key, value]) => meant.get(key) !== value && !same(meant.get(key), value),
  );
  if (missing.length > 0) work.splices.push(append(work, node, Object.fromEntries(missing)));
  return true;
}

/** Gives the member that the pair will bring, if any. */
function changePair(
  work: Rewriting,
  map: YAMLMap.Parsed,
  pair: YamlPair,
  lastPair: Map<string, YamlPair>,
  [before, after]: [Members, Members],
): [string, unknown][] {
  const key = keyOf(work.tree, pair.key);
  const wanted = own(after, key);
  if (wanted === undefined) {
    forgetAnchors(work, pair.value);
    work.splices.push(removePair(work, pair));
    work.intricate = true;
    return [];
  }
  if (!pair.value) return [[key, null]];
  const counts = lastPair.get(key) === pair;
  const old = counts ? own(before, key) : valueAt(work.tree, pair.value);
  change(work, pair.value, map, old, counts ? wanted : old);
  return [[key, counts ? wanted : old]];
}

function changeList(work: Rewriting, node: YAMLSeq.Parsed, before: unknown[], after: unknown[]): boolean {
  const added = after.length - before.length;
  if (added < 0) return false;
  // Kubernetes tells the items of a list apart by their names.
  const identity = (item: unknown): unknown => (isRecord(item) ? item.name : item);
  const first = after.findIndex((item) => identity(item) === identity(before[0]));
  const offset = Math.min(Math.max(first, 0), added);

  if (offset > 0) work.splices.push(prepend(work, node, after.slice(0, offset)));
  for (const [index, item] of node.items.entries()) change(work, item, node, before[index], after[offset + index]);
  if (offset < added) work.splices.push(append(work, node, after.slice(offset + before.length)));
  return true;
}

/** Whether the node could be made to mean `after` without being written anew. */
function changeInPlace(work: Rewriting, node: ParsedNode, before: unknown, after: unknown): boolean {
  if (isAlias(node)) return same(meaningOf(work, node), after);
  if (!hasMembers(before)) {
    if (typeof before !== 'string' || typeof after !== 'string' || before === after) return same(before, after);
    const words = replaceWords(work, node, before, after);
    for (const word of words ?? []) work.splices.push(word);
    work.intricate = true;
    return words !== undefined;
  }
  if (isMap(node)) return isRecord(after) && changeMap(work, node, before as Members, after);
  return isSeq(node) && Array.isArray(after) && changeList(work, node, before as unknown[], after);
}

function change(
  work: Rewriting,
  node: ParsedNode,
  parent: Collection | undefined,
  before: unknown,
  after: unknown,
): void {
  // Until an anchor has changed, no alias can have.
  if (work.anchored.size === 0 && same(before, after)) return;
  if (!changeInPlace(work, node, before, after)) overwrite(work, node, parent, after);
  if (node.anchor) work.anchored.set(node, after);
  if (node.anchor || node.tag || ('flow' in node && node.flow)) work.intricate = true;
}

function means(text: string, value: unknown): boolean {
  try {
    return same(readYaml(text, { left: Number.POSITIVE_INFINITY }).value, value);
  } catch (error) {
    if (error instanceof YamlFault) return false;
    throw error;
  }
}

/** The changes, in order, after which the tree's text means `after`. */
export function rewrite(tree: YamlTree, before: unknown, after: unknown): Splice[] {
  const { text, root } = tree;
  const work: Rewriting = { text, style: styleOf(text), tree, splices: [], anchored: new Map(), intricate: false };
  if (root) change(work, root, undefined, before, after);
  const splices = work.splices.sort((a, b) => a.start - b.start);
  // YAML has corners, such as tags and explicit keys, where the comments must go for the meaning to be right.
  if (!work.intricate || means(applySplices(text, splices), after)) return splices;
  return [{ start: 0, end: text.length, text: toBlock(after, 0, work.style) }];
}
