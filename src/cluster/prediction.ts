// What a new pod would get.
import jsonPatch from 'fast-json-patch';
import { mutate } from '../mutation/mutate.ts';
import type { Mutation, Subject } from '../mutation/types.ts';
import type { Container, Pod } from '../pod/schema.ts';
import { addedTo, type Wiring } from './wiring.ts';

export interface Prediction {
  mutation: Mutation;
  /** What podwire would add, or would outside `mode: observe`. */
  added: Wiring;
}

const WIRING_PATH = /^\/spec\/(?:enableServiceLinks|dnsConfig(?:\/.*)?|\w+\/\d+\/env(?:\/[\d-]+)?)$/;

/** Patches only what a wiring holds: a copy of the whole pod would cost as much as the mutation did. */
export function predictionOf(pod: Pod, mutation: Mutation): Prediction {
  const operations = [...mutation.operations, ...mutation.withheld].filter(({ path }) => WIRING_PATH.test(path));
  const copyOf = (containers: Container[]): Container[] =>
    containers.map(({ name, env }) => ({ name, env: env?.slice() }));
  const { containers, initContainers, dnsConfig } = pod.spec;
  const spec = {
    containers: copyOf(containers),
    initContainers: copyOf(initContainers ?? []),
    dnsConfig: structuredClone(dnsConfig),
  };
  return { mutation, added: addedTo(pod, jsonPatch.applyPatch({ spec }, operations).newDocument) };
}

export const predict = (subject: Subject): Prediction => predictionOf(subject.pod, mutate(subject));
