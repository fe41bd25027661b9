import jsonPatch from 'fast-json-patch';
import { parseConfig } from '../../src/config/config.ts';
import { mutate } from '../../src/mutation/mutate.ts';
import { asPod } from '../../src/pod/schema.ts';

export const configOf = (text = '', resolver?) => parseConfig(Buffer.from(text), 'config.yaml', resolver);

/** The object after a patch that went over the wire. Any step that does not fit throws. */
export function patched(object, operations) {
  const copy = (value) => JSON.parse(JSON.stringify(value));
  return jsonPatch.applyPatch(copy(object), copy(operations), true).newDocument;
}

/** A controller's pod with one container. */
export function podWith(container = {}, annotations = {}, spec = {}) {
  const ownerReferences = [{ kind: 'ReplicaSet', name: 'app-5d8f', controller: true }];
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { generateName: 'app-5d8f-', ownerReferences, annotations },
    spec: { containers: [{ name: 'app', image: 'app', ...container }], ...spec },
  };
}

/** The mutation of a pod being created in the namespace `shop`, with the pod that results. */
export function admit(pod, subject = {}) {
  const mutation = mutate({ pod: asPod(pod), namespace: 'shop', config: configOf(), origin: 'review', ...subject });
  return {
    ...mutation,
    pod: patched(pod, mutation.operations),
    codes: mutation.warnings.map(({ code }) => code),
    messages: mutation.warnings.map(({ message }) => message),
  };
}

export function reviewOf(object, request = {}) {
  const [version, group = ''] = object.apiVersion.split('/').reverse();
  return {
    apiVersion: 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    request: {
      uid: 'uid-1',
      kind: { group, version, kind: object.kind },
      operation: 'CREATE',
      namespace: 'shop',
      object,
      ...request,
    },
  };
}

export const patchOf = ({ response }) => JSON.parse(Buffer.from(response.patch, 'base64').toString());
