import { printable } from '../pod/text.ts';
import type { Plan } from './reconciler.ts';
import { hostAndPort, type Instance, nameOf, type Source } from './registry.ts';

function line(sign: string, { key, name, address, port, ready }: Instance, source: Source | undefined): string {
  const place = hostAndPort(address, port);
  return printable(
    [sign, name, place, ready ? 'ready' : 'unready', key, ...(source ? [nameOf(source)] : [])].join(' '),
  );
}

/** A line for each entry to add (+), change (~) or remove (-), by name; then the problems and a count. */
export function describePlans(plans: readonly Plan[]): { changes: string[]; notes: string[] } {
  const changes = plans.flatMap(({ source, difference: { puts, removals } }) => [
    ...puts.map(({ instance, held }) => line(held ? '~' : '+', instance, source)),
    ...removals.map((held) => line('-', held, source)),
  ]);
  const count = (sign: string): number => changes.filter((change) => change.startsWith(sign)).length;
  const problems = plans.flatMap(({ source, problems }) =>
    source ? problems.map(({ message }) => `${nameOf(source)}: ${message}`) : [],
  );
  return {
    changes: changes.sort((a, b) => (a.slice(1) < b.slice(1) ? -1 : 1)),
    notes: [...problems, `${count('+')} to add, ${count('~')} to change, ${count('-')} to remove`],
  };
}
