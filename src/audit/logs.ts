// Finds in a container's log what no manifest shows. A log may hold secrets, so only a name is ever taken from it.
import { KUBELET_NDOTS } from '../pod/resolv-conf.ts';

export interface LogContext {
  /** The link variables that the container would have if links were on. */
  missingLinks: ReadonlySet<string>;
  namespaceNames: { has(name: string): boolean };
  /** The pod's, where admission lowered it. */
  ndots: number | undefined;
}

/** How the common C libraries, runtimes and tools say that a name was not found. */
const NOT_RESOLVED = new RegExp(
  [
    'no such host', // Go
    'ENOTFOUND|EAI_AGAIN|EAI_NONAME|getaddrinfo', // Node.js, Ruby, PHP
    'UnknownHost|UnresolvedAddress', // Java
    'name or service not known|name does not resolve|temporary failure in name resolution|no address associated', // libc
    'bad address', // BusyBox
    "(?:not|n't|unable to|failed to) (?:be )?(?:resolve|lookup|look up|translate host)", // curl, libpq, Rust
    'host not found|unknown (?:\\w+ server )?host|NXDOMAIN|DNS resolution failed', // nginx, MySQL, nslookup, gRPC
  ].join('|'),
  'i',
);

function isShortClusterName(name: string, { ndots = KUBELET_NDOTS, namespaceNames }: LogContext): boolean {
  const labels = name.split('.');
  const dots = labels.length - 1;
  // With fewer dots the search domains are still tried first, and with five they never were.
  if (dots < ndots || dots >= KUBELET_NDOTS || dots === 0 || labels.includes('') || name.length > 253) return false;
  const last = labels.at(-1) ?? '';
  return last === 'svc' || last === 'pod' || namespaceNames.has(last);
}

/** The last short cluster name on a line that reports a failed look-up, or on the line before one that names no host. */
export function findUnresolvedName(log: string, context: LogContext): string | undefined {
  const lines = log.split('\n');
  const hostsIn = (line = ''): string[] =>
    line
      .toLowerCase()
      .split(/[^a-z0-9._-]+|\.{2,}/)
      .map((word) => word.replace(/\.$/, ''))
      .filter((word) => word.includes('.'));
  return lines
    .flatMap((line, index) => {
      if (!NOT_RESOLVED.test(line)) return [];
      const hosts = hostsIn(line.replace('socket.gaierror', ''));
      return hosts.length > 0 ? hosts : hostsIn(lines[index - 1]);
    })
    .findLast((name) => isShortClusterName(name, context));
}

/** Spring reads the variable `A_B` as the property `a.b`. */
const withSpringNames = (log: string): string =>
  log.replace(/(?<=placeholder ')[\w.-]+/g, (name) => name.toUpperCase().replace(/[.-]/g, '_'));

/** The last link variable that the log names. One that is printed with a value is not missing. */
export const findMissingLink = (log: string, { missingLinks }: LogContext): string | undefined =>
  withSpringNames(log)
    .match(/\b\w+\b(?!=(?:\d|tcp:))/g)
    ?.findLast((word) => missingLinks.has(word));
