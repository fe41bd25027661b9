// The variables that the kubelet gives a pod for a Service, as in its pkg/kubelet/envvars.
import * as z from 'zod/mini';
import { shapeCheck } from '../base/shape.ts';

export interface LinkedService {
  /** Absent for a headless or ExternalName Service, and in a manifest that leaves the address to the API server. */
  clusterIP: string | undefined;
  ports: { name: string | undefined; port: number; protocol: string }[];
}

const text = z.nullish(z.string());
const ports = z.nullish(z.array(z.object({ name: text, port: z.number(), protocol: text })));
const asService = shapeCheck(z.object({ spec: z.nullish(z.object({ clusterIP: text, ports })) }));

/** Throws a ShapeError. */
export function asLinkedService(object: unknown, at: readonly PropertyKey[] = []): LinkedService {
  const { clusterIP, ports } = asService(object, at).spec ?? {};
  return {
    clusterIP: /^[\da-f.:]+$/i.exec(clusterIP ?? '')?.[0],
    ports: (ports ?? []).map(({ name, port, protocol }) => ({
      name: name || undefined,
      port,
      protocol: protocol || 'TCP',
    })),
  };
}

const asVariable = (name: string): string => name.toUpperCase().replaceAll('-', '_');

export const hostVariable = (service: string): string => `${asVariable(service)}_SERVICE_HOST`;

/** In the kubelet's order. Empty for a Service that has no address. */
export function linkVariables(service: string, { clusterIP, ports }: LinkedService): Map<string, string> {
  const variables = new Map<string, string>();
  const [first] = ports;
  if (!clusterIP || !first) return variables;

  const prefix = asVariable(service);
  variables.set(hostVariable(service), clusterIP).set(`${prefix}_SERVICE_PORT`, `${first.port}`);
  for (const { name, port } of ports) if (name) variables.set(`${prefix}_SERVICE_PORT_${asVariable(name)}`, `${port}`);

  const host = clusterIP.includes(':') ? `[${clusterIP}]` : clusterIP;
  for (const [index, { port, protocol }] of ports.entries()) {
    const scheme = protocol.toLowerCase();
    const url = `${scheme}://${host}:${port}`;
    if (index === 0) variables.set(`${prefix}_PORT`, url);
    const name = `${prefix}_PORT_${port}_${protocol.toUpperCase()}`;
    variables.set(name, url).set(`${name}_PROTO`, scheme).set(`${name}_PORT`, `${port}`).set(`${name}_ADDR`, clusterIP);
  }
  return variables;
}

const LINK = /^(\w*?)_(?:SERVICE_HOST|SERVICE_PORT(?:_\w*)?|PORT_\d+_(?:TCP|UDP|SCTP)(?:_ADDR|_PORT|_PROTO)?)$/;

/** The Service that a variable is a link of, if it is one. A bare `REDIS_PORT` is, but far more often it is a setting. */
export function serviceOfLink(variable: string, evenIfBare = false): string | undefined {
  const [, prefix] = LINK.exec(variable) ?? (evenIfBare ? /^(\w+)_PORT$/.exec(variable) : null) ?? [];
  return prefix?.toLowerCase().replaceAll('_', '-');
}
