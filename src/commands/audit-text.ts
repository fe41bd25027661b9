// The audit's report for a terminal: what is at risk in full, and the rest in as few lines as will do.
import { type Counts, groupBy, type Report, type Workload } from '../audit/report.ts';
import { counted, printable, someOf } from '../base/text.ts';
import { type Colour, paint } from './output.ts';

const MAX_ROWS = 5;
const MAX_COMMANDS = 3;

export const heading = (text: string, colour: Colour = 'bold'): string => paint(colour, printable(text));

/** Lines under one label. */
export const labelled = (label: string, lines: readonly string[]): string[] =>
  lines.map((line, index) => `  ${(index === 0 ? label : '').padEnd(11)}${printable(line)}`);

export const riskLines = (risks: Workload['risks']): string[] =>
  risks.flatMap(({ code, where, message, fix }) => [
    ...labelled('risk', [`${message} [${code}]`]),
    ...labelled('where', [where]),
    ...labelled('fix', [fix]),
  ]);

function table(rows: string[][]): string[] {
  const widths = rows[0]?.map((_cell, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
  return rows.map((row) => printable(row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')).trimEnd());
}

const titleOf = ({ namespace, kind, name }: Workload): string => `${namespace} ${kind}/${name}`;
const podCount = (workloads: Workload[]): number => workloads.reduce((sum, { pods }) => sum + pods.length, 0);

const cautions = ({ heldBack, unread, warnings }: Workload): string[] => [
  ...labelled('held back', heldBack),
  ...labelled('not read', unread),
  ...labelled('warning', warnings),
];

function section(title: string, colour: Colour, blocks: string[][]): string[] {
  return blocks.length > 0 ? [heading(title, colour), ...blocks.flatMap((block) => [...block, ''])] : [];
}

function atRisk(workloads: Workload[]): string[] {
  const blocks = workloads.map((one) => [
    `${heading(titleOf(one))}: ${one.running > 0 ? counted(one.running, 'pod') : 'no pod'}`,
    ...riskLines(one.risks),
    ...cautions(one),
  ]);
  return section(`AT RISK: ${counted(workloads.length, 'workload')}`, 'red', blocks);
}

/** Workloads with the same lines share them. */
function withCautions(title: string, workloads: Workload[]): string[] {
  const blocks = groupBy(workloads, (one) => cautions(one).join('\n')).map(([lines, alike]) => [
    heading(someOf(alike.map(titleOf), MAX_ROWS)),
    lines,
  ]);
  return section(`${title}: ${counted(workloads.length, 'workload')}`, 'yellow', blocks);
}

/** Each namespace has its own search domain, which must not set its workloads apart. */
const generalChanges = ({ changes, namespace }: Workload): string =>
  changes.join('\n').replaceAll(` ${namespace}.svc.`, ' NAMESPACE.svc.');

function restarts(workloads: Workload[]): string[] {
  const lines = workloads.flatMap((one) => {
    const { commands, note } = one.restart;
    return one.state === 'unwired' ? [...(note ? [`${titleOf(one)}: ${note}`] : []), ...commands] : [];
  });
  const rest =
    lines.length > MAX_COMMANDS ? ["and so on; for all: -o json | jq -r '.workloads[].restart.commands[]'"] : [];
  return labelled('restart', [...lines.slice(0, MAX_COMMANDS), ...rest]);
}

function members(alike: Workload[]): string[] {
  const namespaces = groupBy(alike, ({ namespace }) => namespace);
  const row = (namespace: string, own: Workload[]): string[] => [
    namespace,
    `${podCount(own)}`,
    someOf(
      own.map(({ kind, name }) => `${kind}/${name}`),
      3,
    ),
  ];
  const rest = namespaces.slice(MAX_ROWS);
  return table([
    ['NAMESPACE', 'PODS', 'WORKLOADS'],
    ...namespaces.slice(0, MAX_ROWS).map(([namespace, own]) => row(namespace, own)),
    ...(rest.length > 0
      ? [
          row(
            `(${rest.length} more)`,
            rest.flatMap(([, own]) => own),
          ),
        ]
      : []),
  ]);
}

function wouldChange(workloads: Workload[]): string[] {
  const groups = groupBy(workloads, generalChanges).sort(([, a], [, b]) => b.length - a.length);
  const blocks = groups.map(([changes, alike]) => [
    ...members(alike),
    ...labelled('would get', changes.split('\n')),
    ...restarts(alike),
  ]);
  return section(`WOULD CHANGE: ${counted(workloads.length, 'workload')}`, 'cyan', blocks);
}

function additions(workloads: Workload[]): string[] {
  const names = groupBy(
    workloads.flatMap(({ addedAtAdmission }) => addedAtAdmission),
    (name) => name,
  )
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([name, uses]) => `${name} (${counted(uses.length, 'workload')})`);
  return names.length > 0
    ? [printable(`Added at admission, though not by today's configuration: ${someOf(names)}.`)]
    : [];
}

function totals({ namespaces, ...all }: Report['totals']): string[] {
  const row = (name: string, counts: Counts[]): string[] => [
    name,
    ...(['at-risk', 'guarded', 'clean'] as const).map(
      (verdict) => `${counts.reduce((sum, one) => sum + one[verdict], 0)}`,
    ),
  ];
  const clean = namespaces.filter((one) => one.clean === one.workloads);
  const folded = new Set(clean.length > MAX_ROWS ? clean : []);
  return table([
    ['NAMESPACE', 'AT RISK', 'GUARDED', 'CLEAN'],
    ...namespaces.filter((one) => !folded.has(one)).map((one) => row(one.namespace, [one])),
    ...(folded.size > 0 ? [row(`(${folded.size} all clean)`, clean)] : []),
    ...(namespaces.length > 1 ? [row('(total)', [all])] : []),
  ]);
}

export function toLines(report: Report, onlyRisks: boolean): string[] {
  const { pods, notes } = report;
  const all = [...report.workloads, ...report.unchanged].sort((a, b) => (titleOf(a) < titleOf(b) ? -1 : 1));
  const having = (wanted: Workload['verdict']): Workload[] => all.filter(({ verdict }) => verdict === wanted);
  const others = [
    ...withCautions('GUARDED', having('guarded')),
    ...withCautions(
      'CLEAN, WITH WARNINGS',
      having('clean').filter(({ warnings }) => warnings.length > 0),
    ),
    ...wouldChange(all.filter(({ changes }) => changes.length > 0)),
  ];
  const { workloads, 'at-risk': risky } = report.totals;
  const summary = `${risky} of ${counted(workloads, 'workload')} at risk. podwire would change ${pods.affected} of ${counted(pods.read, 'running pod')}.`;
  return [
    ...atRisk(having('at-risk')),
    ...(onlyRisks ? [] : others),
    ...(workloads > 0 ? [...totals(report.totals), '', heading(summary)] : [heading('No workload was audited.')]),
    ...(onlyRisks ? [] : additions(all)),
    ...notes.map(printable),
  ];
}
