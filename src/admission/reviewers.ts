// What each route makes of a request. Every answer comes from memory.

import * as z from 'zod/mini';
import { shapeCheck } from '../base/shape.ts';
import { quote } from '../base/text.ts';
import type { Config } from '../config/config.ts';
import type { NodeView } from '../kube/nodes.ts';
import { mutate, mutateBinding } from '../mutation/mutate.ts';
import { namespaceProfile } from '../mutation/profile.ts';
import type { Mutation } from '../mutation/types.ts';
import { mutateWorkload } from '../mutation/workload.ts';
import { labelEnables } from '../pod/opt-in.ts';
import type { Maybe, Metadata } from '../pod/schema.ts';
import { asObject, asPod, metadataSchema } from '../pod/schema.ts';
import { controllerOf } from '../pod/status.ts';
import { fewWarnings, type Warning, warning } from '../pod/warnings.ts';
import { findPod } from '../pod/workloads.ts';
import { IGNORED, OBJECT, type ReviewRequest, TryAgainError, type Verdict } from './review.ts';

export type Reviewer = (request: ReviewRequest, config: Config, nodes: NodeView) => Verdict;

/** A warning says what podwire does, so under `mode: observe` one more says that it did not. */
const warningsOf = ({ withheld, warnings }: Mutation): Warning[] =>
  withheld.length > 0 && warnings.length > 0 ? fewWarnings([warning('only-observing'), ...warnings]) : warnings;

function verdict(owner: string, mutation: Mutation): Verdict {
  const { operations, withheld, decisions } = mutation;
  const otherwise = withheld.length > 0 ? 'observed' : 'unchanged';
  const result = operations.length > 0 ? 'changed' : otherwise;
  return { result, owner, operations, warnings: warningsOf(mutation), decisions };
}

/** A controller's pod has no name yet. */
const named = (kind: string, metadata: Maybe<Metadata>): string =>
  `${kind}/${metadata?.name ?? metadata?.generateName ?? ''}`;

/** A pod's spec is nearly immutable, so a patch on anything but its creation would block that request. */
export const reviewPod: Reviewer = (request, config, nodes) => {
  if (request.kind !== 'Pod' || request.operation !== 'CREATE' || request.subResource) return IGNORED;
  const { namespace } = request;
  const pod = asPod(request.object, OBJECT);
  const { metadata, spec } = pod;
  const mutation = mutate({
    pod,
    namespace,
    config,
    origin: 'review',
    node: spec.nodeName ? nodes.get(spec.nodeName) : undefined,
    // A pod with no label of its own is only here because its namespace has one.
    bindServed: namespace !== undefined && labelEnables(metadata?.labels) ? nodes.isBindServed(namespace) : undefined,
  });
  const controller = controllerOf(metadata);
  return verdict(controller ? `${controller.kind}/${controller.name}` : named('Pod', metadata), mutation);
};

/** A warning on a pod goes to the controller that made it. Here it reaches whoever applies the workload. */
export const reviewWorkload: Reviewer = (request, config) => {
  const { kind, operation, subResource } = request;
  if (kind === 'Pod' || (operation !== 'CREATE' && operation !== 'UPDATE') || subResource) return IGNORED;
  const object = asObject(request.object, OBJECT);
  const { metadata } = object;
  // Nobody reads the warnings that a controller gets.
  if (controllerOf(metadata)) return IGNORED;
  const found = findPod(object, OBJECT);
  if (!found) return IGNORED;
  const { mutation } = mutateWorkload(found, { namespace: request.namespace, config });
  const owner = named(kind.slice(kind.indexOf('/') + 1), metadata);
  return { result: 'unchanged', owner, operations: [], warnings: warningsOf(mutation), decisions: [] };
};

const asBinding = shapeCheck(z.object({ metadata: z.nullish(metadataSchema), target: z.object({ name: z.string() }) }));

export const reviewBinding: Reviewer = (request, config, nodes) => {
  const profile = namespaceProfile(config, request.namespace);
  if (request.kind !== 'Binding' || request.operation !== 'CREATE' || !profile.nodeFacts.enabled) return IGNORED;
  const binding = asBinding(request.object, OBJECT);
  const node = nodes.get(binding.target.name);
  if (node) return verdict(named('Pod', binding.metadata), mutateBinding(binding, node, profile));
  if (profile.mode === 'observe') return IGNORED;
  throw new TryAgainError(`podwire has not yet seen the node ${quote(binding.target.name, 253)}`);
};
