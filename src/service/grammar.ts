// Registrator's SERVICE_* grammar, always in its explicit mode: variables and ports in, named services out.

import { clip, quote } from '../base/text.ts';
import { CHECK_KEYS, type HealthCheck, type KeyValue, readCheck } from './health-check.ts';

export type Protocol = 'tcp' | 'udp' | 'sctp';

export interface Port {
  port: number;
  protocol: Protocol;
}

export interface DescribedService extends Port {
  name: string;
  tags: string[];
  /** Keys in lower case, and in order. */
  meta: Map<string, string>;
  check: HealthCheck | undefined;
}

export interface Description {
  services: DescribedService[];
  /** What was left out, and why. */
  problems: string[];
}

export const VARIABLE_PREFIX = 'SERVICE_';

// Each port gets its own copy of what is said for all ports, so the product of these two bounds the work.
export const MAX_PORTS = 100;
const MAX_VARIABLES = 500;

const OWN_KEYS = new Set(['name', 'tags', 'ignore', ...CHECK_KEYS]);

/** By key in lower case. */
type Settings = Map<string, KeyValue>;

interface Given {
  shared: Settings;
  byPort: Map<number, Settings>;
}

const isPort = (port: number): boolean => Number.isInteger(port) && port >= 1 && port <= 65_535;

/** A port of a container or a Service, or nothing if the API server would refuse it. */
export function readPort(port: unknown, protocol: unknown): Port | undefined {
  const name = typeof protocol === 'string' && protocol !== '' ? protocol.toLowerCase() : 'tcp';
  if (typeof port !== 'number' || !isPort(port)) return undefined;
  return name === 'tcp' || name === 'udp' || name === 'sctp' ? { port, protocol: name } : undefined;
}

/** Split at commas, but not at `\,`. */
function readTags(text: string, protocol: Protocol): string[] {
  const tags = text.split(/(?<!\\),/).map((tag) => tag.replaceAll('\\,', ',').trim());
  if (protocol !== 'tcp') tags.push(protocol);
  return [...new Set(tags)].filter((tag) => tag !== '');
}

function sortByPort(variables: ReadonlyMap<string, string>, problems: Set<string>): Given {
  const shared: Settings = new Map();
  const byPort = new Map<number, Settings>();
  const ours = [...variables].filter(([variable]) => variable.startsWith(VARIABLE_PREFIX));
  if (ours.length > MAX_VARIABLES) problems.add(`only the first ${MAX_VARIABLES} SERVICE_* variables are read`);

  for (const [variable, text] of ours.slice(0, MAX_VARIABLES)) {
    const key = variable.slice(VARIABLE_PREFIX.length).toLowerCase();
    const [, digits, portKey] = /^(\d+)_(.+)$/s.exec(key) ?? [];
    const setting = { variable: clip(variable, 64), text };
    if (portKey)
      byPort.set(Number(digits), (byPort.get(Number(digits)) ?? new Map<string, KeyValue>()).set(portKey, setting));
    else if (key !== '') shared.set(key, setting);
  }
  return { shared, byPort };
}

function choosePorts(declared: readonly Port[], given: KeyValue | undefined, problems: Set<string>): Port[] {
  const ports = [...new Map(declared.map((port) => [`${port.port}/${port.protocol}`, port])).values()];
  if (ports.length > 0 || !given?.text) return ports;
  const port = /^\s*\d+\s*$/.test(given.text) ? Number(given.text) : 0;
  if (isPort(port)) return [{ port, protocol: 'tcp' }];
  problems.add(`${given.variable}: ${quote(given.text)} is not a port from 1 to 65535`);
  return [];
}

function describePort(port: Port, name: string, settings: Settings, problems: Set<string>): DescribedService {
  const meta = [...settings].filter(([key]) => !OWN_KEYS.has(key)).sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    ...port,
    name,
    tags: readTags(settings.get('tags')?.text ?? '', port.protocol),
    meta: new Map(meta.map(([key, { text }]) => [key, text])),
    check: readCheck(settings, (problem) => problems.add(problem)),
  };
}

function findMissingPorts({ shared, byPort }: Given, ports: readonly Port[], problems: Set<string>): void {
  for (const [number, settings] of byPort) {
    const setting = settings.get('name') ?? [...settings.values()][0];
    if (setting?.text && !ports.some(({ port }) => port === number)) {
      problems.add(`${setting.variable} names a port that is not declared; add it under ports`);
    }
  }
  if (ports.length === 0 && shared.get('name')?.text && !shared.get('port')?.text) {
    problems.add('SERVICE_NAME has no port to name; declare one under ports, or set SERVICE_PORT');
  }
}

/** The services that one container's variables, or one Service's, give its ports. A port with no name gives none. */
export function describeServices(variables: ReadonlyMap<string, string>, declared: readonly Port[]): Description {
  const problems = new Set<string>();
  const given = sortByPort(variables, problems);
  const { shared, byPort } = given;
  const ports = choosePorts(declared, shared.get('port'), problems);

  findMissingPorts(given, ports, problems);

  const services: DescribedService[] = [];
  for (const port of ports) {
    const own = byPort.get(port.port);
    const textOf = (key: string): string => (own?.get(key) ?? shared.get(key))?.text ?? '';
    const name = textOf('name').trim();
    if (name === '' || textOf('ignore') !== '') continue;
    if (services.length === MAX_PORTS) {
      problems.add(`only the first ${MAX_PORTS} named ports are registered`);
      break;
    }
    const suffix = ports.length > 1 && !own?.has('name') ? `-${port.port}` : '';
    services.push(describePort(port, name + suffix, new Map([...shared, ...(own ?? [])]), problems));
  }
  return { services, problems: [...problems] };
}
