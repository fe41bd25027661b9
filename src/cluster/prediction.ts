// What a new pod would get.
import jsonPatch from 'fast-json-patch';
import { mutate } from '../mutation/mutate.ts';
import type { Mutation, Subject } from '../mutation/types.ts';
import type { Pod } from '../pod/schema.ts';
import { type Wiring, wiringOf, without } from './wiring.ts';

export interface Prediction {
  mutation: Mutation;
  /** What podwire would add, or would outside `mode: observe`. */
  added: Wiring;
}

export function predictionOf(pod: Pod, mutation: Mutation): Prediction {
  const operations = [...mutation.operations, ...mutation.withheld];
  const copy = JSON.parse(
    JSON.stringify({ metadata: { annotations: pod.metadata?.annotations }, spec: pod.spec }),
  ) as Pod;
  return { mutation, added: without(wiringOf(jsonPatch.applyPatch(copy, operations).newDocument), wiringOf(pod)) };
}

export const predict = (subject: Subject): Prediction => predictionOf(subject.pod, mutate(subject));
