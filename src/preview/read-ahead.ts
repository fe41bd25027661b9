// A workload may come before its ConfigMap, and the syntax trees of a large input do not fit in memory. So the documents
// that may add to the surroundings are parsed first, and the others one at a time as they are printed.
import { findPod } from '../pod/workloads.ts';
import { type InputDocument, splitDocuments, type UnparsedDocument } from '../yaml/documents.ts';
import type { InputFile } from './inputs.ts';
import { mapObjects } from './objects.ts';
import { type InputSurroundings, SURROUNDING_KINDS } from './surroundings.ts';

/** One of these kinds as a whole value, under any key, since the kind may be an alias. */
const KIND = new RegExp(String.raw`\b(?:${SURROUNDING_KINDS.join('|')})(?:List)?["']?[ \t]*[\r\n,}#]`);

/** A key `namespace`, with its value if that is a plain name. */
const NAMESPACE = /\bnamespace["']?[ \t]*:(?:[ \t]*["']?([a-z\d-]+))?/g;

/** A wrong yes only costs time. */
function mayAddTo({ namespaceNames }: InputSurroundings, text: string): boolean {
  if (KIND.test(text)) return true;
  for (const [, name] of text.matchAll(NAMESPACE)) if (!name || !namespaceNames.has(name)) return true;
  return false;
}

/** Enough for a document that passes through. The tree is built again only to find a line inside it. */
function withoutTree({ tree: _tree, lineOf, ...rest }: InputDocument, { parse }: UnparsedDocument): InputDocument {
  const line = lineOf([]);
  let parsed: InputDocument | undefined;
  return { ...rest, lineOf: (path) => (path.length === 0 ? line : (parsed ??= parse()).lineOf(path)) };
}

/** Lets go of each document after its turn. */
function* inTurn(documents: (InputDocument | UnparsedDocument)[]): Generator<InputDocument> {
  documents.reverse();
  for (let next = documents.pop(); next; next = documents.pop()) yield 'parse' in next ? next.parse() : next;
}

/** Fills in the surroundings, and gives each file with its documents. Throws an InputError. */
export function readAhead(
  files: readonly InputFile[],
  surroundings: InputSurroundings,
): (InputFile & { documents: Iterable<InputDocument> })[] {
  const inputSize = files.reduce((sum, { bytes }) => sum + bytes.length, 0);

  function read(unparsed: UnparsedDocument, file: string): InputDocument | UnparsedDocument {
    if (!mayAddTo(surroundings, unparsed.text)) return unparsed;
    const document = unparsed.parse();
    const pods = mapObjects(document, file, ({ object, path }) => {
      surroundings.add(object);
      return findPod(object, path);
    });
    // Such as the one List that `kubectl get` prints: parsing it again would double the time.
    if (unparsed.text.length > inputSize / 2) return document;
    return pods.some(Boolean) ? unparsed : withoutTree(document, unparsed);
  }

  return files.map((file) => ({
    ...file,
    documents: inTurn(splitDocuments(file.bytes, file.name).map((unparsed) => read(unparsed, file.name))),
  }));
}
