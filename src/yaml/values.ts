// A syntax tree's value, as kubectl reads it: aliases are copied, merge keys are merged, and a repeated key's last wins.
import { type Alias, isAlias, isMap, isScalar, isSeq, type Pair, type ParsedNode, type Scalar } from 'yaml';
import { isRecord } from '../base/shape.ts';
import { readPlain, readTagged, type ScalarValue } from './scalars.ts';
import { MAX_DEPTH, parseTree, syntaxError, TOO_DEEP, YamlError } from './syntax.ts';

export type YamlPair = Pair<ParsedNode, ParsedNode | null>;

export interface YamlTree {
  /** What the nodes' ranges refer to. */
  text: string;
  root: ParsedNode | null;
  /** The node that each alias stands for. */
  targets: ReadonlyMap<Alias, ParsedNode>;
}

/** About how many characters aliases may still add to a file. */
export interface AliasBudget {
  left: number;
}

interface ReadState extends YamlTree {
  targets: Map<Alias, ParsedNode>;
  anchors: Map<string, ParsedNode>;
  budget: AliasBudget;
  /** The outermost alias that is being copied. */
  copying: Alias.Parsed | undefined;
}

const errorAt = ({ text }: YamlTree, node: ParsedNode, cause: string): YamlError =>
  new YamlError(text, node.range[0], cause);

export const isMergeKey = (key: ParsedNode): boolean =>
  isScalar(key) && key.source === '<<' && (key.tag ? key.tag.endsWith(':merge') : key.type === 'PLAIN');

/** A plain assignment to `__proto__` would change the object's prototype. */
function setMember(record: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== '__proto__') record[key] = value;
  else Object.defineProperty(record, key, { value, enumerable: true, writable: true, configurable: true });
}

function readScalar(tree: YamlTree, node: Scalar.Parsed): ScalarValue {
  const { source, tag } = node;
  if (!tag && node.type !== 'PLAIN') return source;
  const value = tag ? readTagged(tag, source) : readPlain(source);
  if (value === undefined) throw errorAt(tree, node, 'the value does not fit its tag');
  if (typeof value === 'number' && !Number.isFinite(value)) {
    throw errorAt(tree, node, `Kubernetes has no number ${source}; put it in quotes`);
  }
  return value;
}

/** A key as text: `on` gives "true", and `010` gives "8". */
export function keyOf(tree: YamlTree, key: ParsedNode): string {
  const node = isAlias(key) ? tree.targets.get(key) : key;
  if (!isScalar(node)) throw syntaxError(tree.text, key.range[0], 'a key must be text, not a list or a map');
  const value = readScalar(tree, node);
  if (value === null) throw errorAt(tree, key, 'a key is empty or null; name it, or put it in quotes');
  if (node.type === 'PLAIN' && node.source.startsWith('\xa0')) {
    throw errorAt(tree, key, 'a no-break space (U+00A0) in the indentation; replace it with a plain space');
  }
  return String(value);
}

function readAlias(state: ReadState, alias: Alias.Parsed, depth: number): unknown {
  const target = state.targets.get(alias) ?? state.anchors.get(alias.source);
  // The name is not repeated: it may be a password that starts with `*`.
  if (!target)
    throw errorAt(state, alias, 'this alias (*) has no anchor above it in its document; if it is text, quote it');
  if (target.range[1] > alias.range[0]) throw errorAt(state, alias, 'this alias is inside its own anchor');
  state.targets.set(alias, target);
  return read(state.copying ? state : { ...state, copying: alias }, target, depth);
}

function readMap(state: ReadState, pairs: YamlPair[], depth: number): Record<string, unknown> {
  const record: Record<string, unknown> = {};
  for (const { key, value: node } of pairs) {
    if (state.copying || key.anchor || isAlias(key)) read(state, key, depth);
    if (!isMergeKey(key)) {
      setMember(record, keyOf(state, key), read(state, node, depth));
      continue;
    }
    // In a list the first map wins. Unlike in the YAML standard, a merge also overrides the keys above it.
    for (const source of [read(state, node, depth)].flat().reverse()) {
      if (!isRecord(source)) throw errorAt(state, key, '"<<" takes a map, or a list of maps');
      for (const [name, value] of Object.entries(source)) setMember(record, name, value);
    }
  }
  return record;
}

function read(state: ReadState, node: ParsedNode | null, depth: number): unknown {
  if (!node) return null;
  if (depth > MAX_DEPTH) throw errorAt(state, state.copying ?? node, TOO_DEEP);
  if (state.copying) {
    state.budget.left -= 8 + (isScalar(node) ? node.source.length : 0);
    if (state.budget.left < 0) throw errorAt(state, state.copying, 'aliases expand to far more than the file holds');
  } else if (node.anchor) state.anchors.set(node.anchor, node);

  if (isScalar(node)) return readScalar(state, node);
  if (isAlias(node)) return readAlias(state, node, depth);
  if (isMap(node)) return readMap(state, node.items, depth + 1);
  return node.items.map((item) => read(state, item, depth + 1));
}

/** One document's tree and value. Throws a YamlError. */
export function readYaml(text: string, budget: AliasBudget): { tree: YamlTree; value: unknown } {
  const tree = { text, root: parseTree(text), targets: new Map<Alias, ParsedNode>() };
  return { tree, value: read({ ...tree, anchors: new Map(), budget, copying: undefined }, tree.root, 0) };
}

/** The value of one node of a tree that has been read. */
export const valueAt = (tree: YamlTree, node: ParsedNode | null): unknown =>
  read(
    {
      ...tree,
      targets: tree.targets as ReadState['targets'],
      anchors: new Map(),
      budget: { left: Infinity },
      copying: undefined,
    },
    node,
    0,
  );

const resolved = (tree: YamlTree, node: ParsedNode | null | undefined): ParsedNode | null | undefined =>
  isAlias(node) ? tree.targets.get(node) : node;

/** The pair that gives a map's key its value, here or through a merge. */
function findPair(tree: YamlTree, map: ParsedNode | null | undefined, name: string): YamlPair | undefined {
  if (!isMap(map)) return undefined;
  for (const pair of map.items.toReversed()) {
    if (!isMergeKey(pair.key)) {
      if (keyOf(tree, pair.key) === name) return pair;
      continue;
    }
    const merged = resolved(tree, pair.value);
    for (const source of isSeq(merged) ? merged.items : [merged]) {
      const found = findPair(tree, resolved(tree, source), name);
      if (found) return found;
    }
  }
  return undefined;
}

/** Where the key or item at the end of a path starts, or its nearest parent that exists. */
export function offsetInYaml(tree: YamlTree, path: readonly PropertyKey[]): number {
  let node: ParsedNode | null | undefined = tree.root;
  let offset = node?.range[0] ?? 0;
  for (const step of path) {
    const parent = resolved(tree, node);
    const pair = findPair(tree, parent, String(step));
    node = isSeq(parent) ? parent.items[Number(step)] : pair?.value;
    offset = (pair?.key ?? node)?.range[0] ?? offset;
  }
  return offset;
}
