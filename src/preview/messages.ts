// What preview says beside its result: warnings, notes on the run itself, and with --explain the decisions.

import { clip } from '../base/text.ts';
import { explain } from '../mutation/decisions.ts';
import { WORKLOADS } from '../pod/workloads.ts';
import type { Manifest, PreviewedDocument } from './manifests.ts';

export interface Messages {
  lines: string[];
  /** Each is printed once, however many manifests it applies to. */
  notes: Set<string>;
  warnings: number;
}

const OBSERVING = 'the configuration has mode: observe, so changes are withheld; --explain lists them';

const titleOf = ({ object, name }: Manifest): string => `${clip(String(object.kind), 63)}/${clip(name ?? '', 253)}`;

/** Why a cluster would refuse an object that passes through: `kind: deployment`, `extensions/v1beta1`. */
function reasonForRefusal({ object, workload }: Manifest): string | undefined {
  if (workload) return undefined;
  if (typeof object.kind !== 'string') return 'it has no apiVersion and no kind';
  // A custom resource's group has a dot, and its kinds are its own.
  if (/\..*\//.test(String(object.apiVersion))) return undefined;
  const typed = object.kind.normalize('NFKC').toLowerCase().replace(/\W/g, '');
  const meant = WORKLOADS.find(({ kind }) => kind.toLowerCase() === typed);
  return meant && `write apiVersion: ${meant.apiVersion} and kind: ${meant.kind}`;
}

function explanation({ workload }: Manifest): string[] {
  if (!workload) return ['passed through: not a kind whose pods podwire can find'];
  const { decisions, withheld } = workload.mutation;
  const lines = decisions.map((decision) => `${decision.rule}: ${explain(decision)}`);
  return withheld.length > 0 ? [...lines, 'mode: observe withholds these changes'] : lines;
}

export function addMessages(messages: Messages, file: string, { input, manifests }: PreviewedDocument): void {
  for (const manifest of manifests) {
    const place = (): string => `${file}:${input.lineOf(manifest.path)}:`;
    const warn = (text: string): void => {
      messages.lines.push(`${place()} warning: ${text}`);
      messages.warnings++;
    };
    const refusal = reasonForRefusal(manifest);
    if (refusal) {
      warn(`passed through, but a cluster will refuse it; ${refusal}`);
      continue;
    }

    if (manifest.registered) {
      const { entries, problems } = manifest.registered;
      const lines = [...explanation(manifest), ...[...entries, ...problems].map((line) => `register: ${line}`)];
      messages.lines.push(`${place()} ${titleOf(manifest)}`);
      for (const line of lines) messages.lines.push(`  ${line}`);
    }
    const { warnings = [], withheld = [] } = manifest.workload?.mutation ?? {};
    if (withheld.length > 0) messages.notes.add(OBSERVING);
    for (const { code, message } of warnings) {
      if (code === 'namespace-unknown') messages.notes.add(`${message} [${code}]`);
      else warn(`${titleOf(manifest)}: ${message} [${code}]`);
    }
  }
}
