// What each route makes of a request. Every answer comes from memory.
import { type Config, profileFor } from '../config/config.ts';
import type { NodeView } from '../kube/nodes.ts';
import { toOperations } from '../mutation/edits.ts';
import { mutate } from '../mutation/mutate.ts';
import { factAnnotations, setAnnotations } from '../mutation/rules/node-facts.ts';
import type { Mutation } from '../mutation/types.ts';
import { mutateObject } from '../mutation/workload.ts';
import { labelEnables } from '../pod/opt-in.ts';
import { asMetadata, asPod, asRecord, asText, at } from '../pod/shape.ts';
import { quote } from '../pod/text.ts';
import type { Maybe, Metadata } from '../pod/types.ts';
import { IGNORED, type ReviewRequest, readObject, TryAgainError, type Verdict } from './review.ts';

export type Reviewer = (request: ReviewRequest, config: Config, nodes: NodeView) => Verdict;

function verdict(owner: string, { operations, withheld, warnings, decisions }: Mutation): Verdict {
  const otherwise = withheld.length > 0 ? 'observed' : 'unchanged';
  return { result: operations.length > 0 ? 'changed' : otherwise, owner, operations, warnings, decisions };
}

const controllerOf = (metadata: Maybe<Metadata>) => metadata?.ownerReferences?.find((owner) => owner.controller);

/** A controller's pod has no name yet. */
const named = (kind: string, metadata: Maybe<Metadata>): string =>
  `${kind}/${metadata?.name ?? metadata?.generateName ?? ''}`;

/** A pod's spec is nearly immutable, so a patch on anything but its creation would block that request. */
export const reviewPod: Reviewer = (request, config, nodes) => {
  if (request.kind !== 'Pod' || request.operation !== 'CREATE' || request.subResource) return IGNORED;
  const { namespace } = request;
  const pod = readObject(request, asPod);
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
  const found = readObject(request, (object) => mutateObject(asRecord(object), request.namespace, config));
  if (!found) return IGNORED;
  const [metadata] = found.outer;
  // Nobody reads the warnings that a controller gets.
  if (controllerOf(metadata)) return IGNORED;
  const owner = named(kind.slice(kind.indexOf('/') + 1), metadata);
  return verdict(owner, { operations: [], withheld: [], warnings: found.mutation.warnings, decisions: [] });
};

function asBinding(value: unknown): { metadata: Metadata; nodeName: string } {
  const { metadata, target } = asRecord(value);
  return {
    metadata: at('metadata', asMetadata, metadata),
    nodeName: at('target', (reference) => at('name', asText, asRecord(reference).name), target),
  };
}

/** The API server copies a Binding's annotations to the pod, before any container starts. */
export const reviewBinding: Reviewer = (request, config, nodes) => {
  const { mode, nodeFacts } = profileFor(config, request.namespace);
  if (request.kind !== 'Binding' || request.operation !== 'CREATE' || !nodeFacts.enabled) return IGNORED;
  const { metadata, nodeName } = readObject(request, asBinding);
  const node = nodes.get(nodeName);
  if (!node && mode === 'observe') return IGNORED;
  if (!node) throw new TryAgainError(`podwire has not yet seen the node ${quote(nodeName, 253)}`);

  const operations = toOperations(request.object as object, setAnnotations(factAnnotations(node, nodeFacts)));
  return verdict(named('Pod', metadata), {
    operations: mode === 'apply' ? operations : [],
    withheld: mode === 'apply' ? [] : operations,
    warnings: [],
    decisions: [],
  });
};
