// Which namespaces and pods the selectors take.

import { counted, nearest, quote, someOf } from '../../base/text.ts';
import { optedIn, selectionOf } from '../../cluster/installation.ts';
import { relabel } from '../../cluster/kubectl.ts';
import { collection, METADATA_ONLY, type Named, unless } from '../../cluster/objects.ts';
import { DISABLED_VALUES, ENABLED_VALUES, INJECT } from '../../pod/opt-in.ts';
import { readSwitch } from '../../pod/values.ts';
import { type Check, failed, ok, warned } from '../check.ts';

const VALUES = [...ENABLED_VALUES, ...DISABLED_VALUES];

const labelOf = ({ metadata }: Named): string | undefined => metadata.labels?.[INJECT] ?? undefined;

/** What the author of a value that no selector takes most likely meant. */
function meant(value: string): string {
  const isOn =
    readSwitch(value) ?? (value === '1' || (value !== '0' && ENABLED_VALUES.includes(nearest(value, VALUES) ?? '')));
  return isOn ? 'enabled' : 'disabled';
}

export const namespaces: Check = async (examination) => {
  const { installation, kubectl, namespace } = examination;
  const [all, selected] = [await examination.namespaces(), await selectionOf(installation)];
  const names = all.filter((one) => selected(one)).map(({ metadata }) => metadata.name);
  if (namespace === undefined) {
    if (names.length > 0) return ok(`${counted(names.length, 'namespace')} opted in: ${someOf(names, 10)}`);
    return warned('no namespace is opted in, so only pods with the label are wired', relabel(kubectl, 'NAME'));
  }

  const [own] = all;
  if (!own) return failed(`the namespace ${namespace} does not exist`, `see which do: ${kubectl('get', 'namespaces')}`);
  if (selected(own)) return ok(`${namespace} is opted in`);
  if (!selected(optedIn(own))) {
    return failed(
      `${namespace} is never selected, whatever its label`,
      "use another namespace: kube-system, podwire's own and the chart's excludeNamespaces are left out",
    );
  }
  const label = labelOf(own);
  const why = label === undefined ? `it has no label ${INJECT}` : `its label ${INJECT} is ${quote(label)}`;
  return failed(`${namespace} is not opted in: ${why}`, relabel(kubectl, namespace));
};

export const labels: Check = async (examination) => {
  const { client, kubectl, namespace } = examination;
  const isOdd = (object: Named): boolean =>
    !object.metadata.deletionTimestamp && !VALUES.includes(labelOf(object) ?? 'enabled');
  const describe = (odd: Named[]): string =>
    `no selector takes the value of ${INJECT} on ${someOf(odd.map((one) => `${titleOf(one)} (${quote(labelOf(one) ?? '')})`))}`;
  const titleOf = ({ metadata: { namespace, name } }: Named): string =>
    namespace ? `the pod ${namespace}/${name}` : `the namespace ${name}`;

  const odd = (await examination.namespaces()).filter(isOdd);
  if (odd[0]) return failed(describe(odd), relabel(kubectl, odd[0].metadata.name, meant(labelOf(odd[0]) ?? '')));

  const pods = collection('/api/v1', namespace, 'pods');
  const query = { labelSelector: `${INJECT},${INJECT} notin (${VALUES.join()})`, limit: 500 };
  const page = await unless([403], client.get<{ items?: Named[] | null }>(pods, { query, accept: METADATA_ONLY }));
  // podwire itself honours any way of saying no on a pod.
  const oddPods = (page?.items ?? []).filter((pod) => isOdd(pod) && readSwitch(labelOf(pod) ?? '') !== false);
  if (oddPods[0]) {
    return failed(
      describe(oddPods),
      `write ${INJECT}: ${meant(labelOf(oddPods[0]) ?? '')} in the labels of the pod's template`,
    );
  }
  return ok(`every ${INJECT} label on a namespace${page ? ' or a pod' : ''} has a value that the selectors take`);
};
