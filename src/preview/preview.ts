import { InputError } from '../base/errors.ts';
import { eachDocument } from '../yaml/documents.ts';
import { type PreviewedDocument, type PreviewSettings, previewDocument } from './manifests.ts';
import { type Remarks, remarkOn } from './messages.ts';
import { OUTPUTS } from './outputs.ts';

export interface InputFile {
  /** Printable. */
  name: string;
  bytes: Uint8Array;
}

export interface PreviewOptions extends PreviewSettings {
  output: keyof typeof OUTPUTS;
}

export interface Preview {
  /** The result, in pieces. */
  output: string[];
  /** Printable lines for standard error. */
  remarks: string[];
  warnings: number;
  objects: number;
}

/** A file that marks a folder as one to render first. */
const NOT_MANIFESTS: [RegExp, string][] = [
  [/(?:^|[/\\])Chart\.yaml$/, "a chart's files are not manifests; run: helm template CHART | podwire preview -"],
  [
    /(?:^|[/\\])kustomization\.ya?ml$/,
    "a kustomization's patches are not whole manifests; run: kustomize build FOLDER | podwire preview -",
  ],
];

/** All of the result or none: a fault in any file throws an InputError. */
export function preview(files: readonly InputFile[], options: PreviewOptions): Preview {
  const remarks: Remarks = { lines: [], notes: new Set(), warnings: 0 };
  let objects = 0;

  function* documentsOf({ name, bytes }: InputFile): Generator<PreviewedDocument> {
    for (const source of eachDocument(bytes, name)) {
      const document = previewDocument(source, name, options);
      remarkOn(remarks, name, document);
      objects += document.manifests.length;
      yield document;
    }
  }

  let output: string[];
  try {
    output = [...OUTPUTS[options.output](files.map((file) => ({ name: file.name, documents: documentsOf(file) })))];
  } catch (error) {
    const [, advice] = NOT_MANIFESTS.find(([marker]) => files.some(({ name }) => marker.test(name))) ?? [];
    throw error instanceof InputError && advice ? new InputError(`${error.message}\n${advice}`) : error;
  }
  if (objects === 0) remarks.notes.add('the input holds no objects');
  const notes = [...remarks.notes].map((note) => `podwire: ${note}`);
  return { output, remarks: remarks.lines.concat(notes), warnings: remarks.warnings, objects };
}
