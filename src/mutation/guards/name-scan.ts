// Tells a short cluster name, one that ends in `.svc` or in the pod's namespace, from other words.
import { MAX_NAME_LENGTH, UNKNOWN, type Word } from './tokens.ts';

export interface ShortName {
  /** As written, references and all, and nothing of the text round it. */
  written: string;
  dots: number;
  endsInSvc: boolean;
  /** A false match costs only queries when `ndots` is raised, but would corrupt the text if it were qualified. */
  doubtful: boolean;
}

export interface Scope {
  namespace: string;
  clusterDomain: string;
}

/** A cheap look, which spares most text the scan. */
export function mayHoldName(text: string, namespace: string): boolean {
  if (text.includes('$')) return true;
  if (!text.includes('.')) return false;
  const lower = text.toLowerCase();
  return lower.includes('.svc') || lower.includes(`.${namespace}`);
}

export function asShortName(text: string, { start, end, expanded }: Word, scope: Scope): ShortName | undefined {
  const endsInSvc = expanded.endsWith('.svc');
  if (!endsInSvc && !expanded.endsWith(`.${scope.namespace}`)) return undefined;
  if (expanded.length > MAX_NAME_LENGTH || `.${expanded}`.endsWith(`.${scope.clusterDomain}`)) return undefined;

  const before = text.slice(Math.max(0, start - 100), start);
  const standing = standingOf(before, text.slice(end, end + 64), endsInSvc);
  const lead = expanded.startsWith('.') ? leadOf(before, expanded) : 'none';
  if (standing === 'no-host' || lead === 'bare-suffix') return undefined;

  const name = lead === 'none' ? expanded : UNKNOWN + expanded;
  if (name.includes('..')) return undefined;
  return {
    written: (lead === 'none' ? '' : '*') + text.slice(start, end).replace(/^-+/, ''),
    dots: dotsIn(name),
    endsInSvc,
    doubtful: standing === 'doubtful' || lead === 'host-suffix',
  };
}

function dotsIn(name: string): number {
  const dots = name.split('.').length - 1;
  // All of `pod.service.namespace` may hide in the one reference of `$(HOST).svc`.
  return dots === 1 && name.endsWith('.svc') && name.includes(UNKNOWN) ? 3 : dots;
}

/** What a dot at the start of a word means. */
function leadOf(before: string, expanded: string): 'computed' | 'host-suffix' | 'bare-suffix' {
  // The first label is something that a shell or a template works out.
  if (/(?:[)}\]`]|[\w)}]["'])$/.test(before.slice(-2))) return 'computed';
  // `.rabbit.data.svc` is made for a pod's name to go in front; `.svc` and `.data.svc` are for NO_PROXY.
  return /^(?:\.[^.]+){2}\.svc$/.test(expanded) && !before.endsWith('*') ? 'host-suffix' : 'bare-suffix';
}

function standingOf(before: string, after: string, endsInSvc: boolean): 'host' | 'doubtful' | 'no-host' {
  // The user or password in a URL.
  if (after.startsWith('@') || (before.endsWith(':') && /^[^\s/,;"'?&=|@]*@/.test(after))) return 'no-host';
  // A key, as in `-Dspring.profiles.default=on`.
  if (after.startsWith('=')) return endsInSvc ? 'doubtful' : 'no-host';
  if (!before.endsWith('/') || /^:\d/.test(after) || /(?:\/\\?|\/dev\/(?:tcp|udp))\/$/.test(before.slice(-9)))
    return 'host';
  // The path of a file or a URL, but not `s/HOST/db.data.svc/` or `rs0/mongo.data.svc`.
  const [first = ''] =
    before
      .split(/[\s"'=,;]/)
      .at(-1)
      ?.split('/', 1) ?? [];
  return /^[\w-]+$/.test(first) ? 'doubtful' : 'no-host';
}
