// Edits a document's text to hold another value. It changes as little as it can, so the rest keeps its author's bytes.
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
  type Splice,
  type StyledText,
  styleOf,
} from './splices.ts';
import { YamlError } from './syntax.ts';
import { isMergeKey, keyOf, readYaml, valueAt, type YamlPair, type YamlTree } from './values.ts';

interface RewriteState extends StyledText {
  tree: YamlTree;
  splices: Splice[];
  /** What each anchored node means once it is changed; undefined where its anchor is gone. */
  anchored: Map<ParsedNode, unknown>;
  /** Whether the result must be parsed again as a check. Only adding lines to a block is safe without. */
  needsCheck: boolean;
}

type Members = Record<string, unknown>;

const own = (record: Members, key: string): unknown => (Object.hasOwn(record, key) ? record[key] : undefined);

function forgetAnchors(state: RewriteState, within: ParsedNode | null, except?: ParsedNode): void {
  visit(within, {
    Node(_key, node) {
      if (node.anchor && node !== except) state.anchored.set(node as ParsedNode, undefined);
    },
  });
}

function overwrite(state: RewriteState, node: ParsedNode, parent: Collection | undefined, value: unknown): void {
  forgetAnchors(state, node, node);
  state.splices.push(...replace(state, node, parent, value));
  state.needsCheck = true;
}

/** What an alias, or a list of them, will mean if it is left as it is. */
function valueAfter(state: RewriteState, node: ParsedNode | null): unknown {
  if (isSeq(node)) return node.items.map((item) => valueAfter(state, item));
  const target = isAlias(node) ? state.tree.targets.get(node) : undefined;
  return target && state.anchored.has(target) ? state.anchored.get(target) : valueAt(state.tree, node);
}

/** Leaves a merge in place unless its source has gained or lost a key; gives the members that it will then bring. */
function keepMerge(state: RewriteState, map: YAMLMap.Parsed, { value: node }: YamlPair, after: Members): Members[] {
  const before = valueAt(state.tree, node);
  const sources = [valueAfter(state, node)].flat();
  const fits = sources.every((source) => isRecord(source) && Object.keys(source).every((key) => key in after));
  const meant = fits && (isAlias(node) || (isSeq(node) && node.items.every(isAlias))) ? undefined : before;
  if (meant && node) change(state, node, map, before, before);
  return (meant ? [meant].flat() : sources).reverse().filter(isRecord);
}

function changeMap(state: RewriteState, node: YAMLMap.Parsed, before: Members, after: Members): boolean {
  const merges = node.items.filter(({ key }) => isMergeKey(key));
  const losesKey = Object.keys(before).some((key) => !Object.hasOwn(after, key));
  // A key that a merge brings cannot be taken out, and `[a: b]` has no brackets to add to.
  if (losesKey && (node.flow || merges.length > 0 || !hasMembers(after))) return false;
  if (node.flow && state.text[node.range[0]] !== '{') return false;

  const lastPair = new Map<string, YamlPair>();
  for (const pair of node.items) {
    const names = merges.includes(pair)
      ? [valueAt(state.tree, pair.value)].flat().flatMap((source) => Object.keys(source as Members))
      : [keyOf(state.tree, pair.key)];
    for (const name of names) lastPair.set(name, pair);
  }

  const meant = new Map<string, unknown>();
  for (const pair of node.items) {
    const members = merges.includes(pair)
      ? keepMerge(state, node, pair, after).flatMap((source) => Object.entries(source))
      : changePair(state, node, pair, lastPair, [before, after]);
    for (const [key, value] of members) meant.set(key, value);
  }
  // The last of a key's values counts, so what a merge brings is overridden from the end.
  const missing = Object.entries(after).filter(
    ([key, value]) => meant.get(key) !== value && !same(meant.get(key), value),
  );
  if (missing.length > 0) state.splices.push(append(state, node, Object.fromEntries(missing)));
  return true;
}

/** Gives the member that the pair will bring, if any. */
function changePair(
  state: RewriteState,
  map: YAMLMap.Parsed,
  pair: YamlPair,
  lastPair: Map<string, YamlPair>,
  [before, after]: [Members, Members],
): [string, unknown][] {
  const key = keyOf(state.tree, pair.key);
  const wanted = own(after, key);
  if (wanted === undefined) {
    forgetAnchors(state, pair.value);
    state.splices.push(removePair(state, pair));
    state.needsCheck = true;
    return [];
  }
  if (!pair.value) return [[key, null]];
  const counts = lastPair.get(key) === pair;
  const old = counts ? own(before, key) : valueAt(state.tree, pair.value);
  change(state, pair.value, map, old, counts ? wanted : old);
  return [[key, counts ? wanted : old]];
}

function changeList(state: RewriteState, node: YAMLSeq.Parsed, before: unknown[], after: unknown[]): boolean {
  const added = after.length - before.length;
  if (added < 0) return false;
  // Kubernetes tells the items of a list apart by their names.
  const identity = (item: unknown): unknown => (isRecord(item) ? item.name : item);
  const first = after.findIndex((item) => identity(item) === identity(before[0]));
  const offset = Math.min(Math.max(first, 0), added);

  if (offset > 0) state.splices.push(prepend(state, node, after.slice(0, offset)));
  for (const [index, item] of node.items.entries()) change(state, item, node, before[index], after[offset + index]);
  if (offset < added) state.splices.push(append(state, node, after.slice(offset + before.length)));
  return true;
}

/** Whether the node could be made to mean `after` without being written anew. */
function changeInPlace(state: RewriteState, node: ParsedNode, before: unknown, after: unknown): boolean {
  if (isAlias(node)) return same(valueAfter(state, node), after);
  if (!hasMembers(before)) {
    if (typeof before !== 'string' || typeof after !== 'string' || before === after) return same(before, after);
    const words = replaceWords(state, node, before, after);
    for (const word of words ?? []) state.splices.push(word);
    state.needsCheck = true;
    return words !== undefined;
  }
  if (isMap(node)) return isRecord(after) && changeMap(state, node, before as Members, after);
  return isSeq(node) && Array.isArray(after) && changeList(state, node, before as unknown[], after);
}

function change(
  state: RewriteState,
  node: ParsedNode,
  parent: Collection | undefined,
  before: unknown,
  after: unknown,
): void {
  // Until an anchor has changed, no alias can have.
  if (state.anchored.size === 0 && same(before, after)) return;
  if (!changeInPlace(state, node, before, after)) overwrite(state, node, parent, after);
  if (node.anchor) state.anchored.set(node, after);
  if (node.anchor || node.tag || ('flow' in node && node.flow)) state.needsCheck = true;
}

function parsesTo(text: string, value: unknown): boolean {
  try {
    return same(readYaml(text, { left: Number.POSITIVE_INFINITY }).value, value);
  } catch (error) {
    if (error instanceof YamlError) return false;
    throw error;
  }
}

/** The changes, in order, after which the tree's text means `after`. */
export function rewrite(tree: YamlTree, before: unknown, after: unknown): Splice[] {
  const { text, root } = tree;
  const state: RewriteState = { text, style: styleOf(text), tree, splices: [], anchored: new Map(), needsCheck: false };
  if (root) change(state, root, undefined, before, after);
  const splices = state.splices.sort((a, b) => a.start - b.start);
  // Some layouts, such as tags and explicit keys, cannot be edited in place. Those documents lose their comments.
  if (!state.needsCheck || parsesTo(applySplices(text, splices), after)) return splices;
  return [{ start: 0, end: text.length, text: toBlock(after, 0, state.style) }];
}
