import { expect, test } from 'vitest';
import { admit, podWith } from '../../support/mutation.ts';

const PROD = 'prod.svc.cluster.local';
const SHARED = ['svc.cluster.local', 'cluster.local'];
const owned = (annotations = {}) => podWith({}, annotations, { dnsConfig: { searches: [PROD, ...SHARED] } });
const bare = { ...owned(), metadata: { name: 'app' } };
const status = { phase: 'Running' };

test.each([
  ['a Pod with a status loses it', { ...bare, status }, 'manifest', false, ['other-namespace-removed']],
  ["so does a controller's pod with one", { ...owned(), status }, 'review', false, ['other-namespace-removed']],
  ['an empty status shows no copy', { ...bare, status: {} }, 'review', true, ['other-namespace-kept', 'bare-pod-kept']],
  ["a controller's new pod has its template's", owned(), 'review', true, []],
  [
    "a template's is the author's",
    { ...bare, metadata: { labels: { 'velero.io/restore-name': 'a' } } },
    'template',
    true,
    [],
  ],
  [
    'a copy keeps one that it asks for',
    { ...owned({ 'podwire.io/dns-searches': 'prod.svc' }), status },
    'review',
    true,
    [],
  ],
])("another namespace's search domain: %s", (_what, pod, origin, kept, codes) => {
  const result = admit(pod, { origin });
  expect([result.pod.spec.dnsConfig.searches.includes(PROD), result.codes]).toEqual([kept, codes]);
});

test("one that does not stand as podwire writes it is the author's, even in a copy", () => {
  const pod = { ...podWith({}, {}, { dnsConfig: { searches: [PROD, 'corp.example'] } }), status };
  expect(admit(pod).pod.spec.dnsConfig.searches).toContain(PROD);
});

test('a copy of a copy loses the domain too', () => {
  const { pod } = admit({ ...bare, status });
  expect(admit(pod, { namespace: 'test' }).pod.spec.dnsConfig.searches.toSorted()).toEqual(
    ['test.svc.cluster.local', ...SHARED].toSorted(),
  );
});
