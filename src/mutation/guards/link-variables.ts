// Finds a use of a variable that only a service link would set.
import type { Container } from '../../pod/schema.ts';
import { eachCommandText } from './texts.ts';

export interface LinkUse {
  variable: string;
  /** The Service's name, which DNS resolves. */
  service: string;
}

/** What comes before a variable that is read. */
const READERS = [
  /\$\(/, // the kubelet
  /\$\(\(|\$\{?|\$env:|%|printenv /, // shells
  /\b(?:[eE]nv|environ|[gG]etenv|ENV)(?:\.get|\.fetch)?(?:[.:]|[[({]\\?["']?)/, // one-line programs
];

/** No link's name is longer than this allows. */
const READ = new RegExp(`(${READERS.map(({ source }) => source).join('|')})([A-Z][A-Z0-9_]{0,160})(?!\\w)`, 'g');

/** A bare `REDIS_PORT` is a link's too, but far more often a setting. */
const LINK = /^(\w+?)_(?:SERVICE_HOST|SERVICE_PORT(?:_\w+)?|PORT_\d+_(?:TCP|UDP|SCTP)(?:_ADDR|_PORT|_PROTO)?)$/;

/** `provided` tells the variables that podwire itself gives. */
export function findLinkUse(container: Container, provided: (name: string) => boolean): LinkUse | undefined {
  let found: LinkUse | undefined;
  let definedAt: Map<string, number> | undefined;

  /** The kubelet expands only the variables before `position`; a running program sees them all. */
  function scan(text: string, position: number): void {
    if (found || !text.includes('_') || !/_SERVICE_|_PORT_/.test(text)) return;
    definedAt ??= new Map(container.env?.map(({ name }, index) => [name, index] as const).reverse());
    // `$$(NAME)` is plain text, while `$${NAME}` reaches the shell as `${NAME}`.
    const unescaped = text.replace(/\$\$\(?/g, (escape) => (escape === '$$' ? '$' : '('));
    for (const [, opener, variable = ''] of unescaped.matchAll(READ)) {
      const service = LINK.exec(variable)?.[1];
      // The kubelet sets the variables of the Service "kubernetes" whatever the pod says.
      if (service === undefined || service === 'KUBERNETES' || provided(variable)) continue;
      if ((definedAt.get(variable) ?? Infinity) < (opener === '$(' ? position : Infinity)) continue;
      found = { variable, service: service.toLowerCase().replaceAll('_', '-') };
      return;
    }
  }

  container.env?.forEach(({ value }, index) => value && scan(value, index));
  eachCommandText(container, (text) => scan(text, Infinity));
  return found;
}
