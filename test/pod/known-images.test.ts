import { expect, test } from 'vitest';
import { isGuard } from '../../src/mutation/decisions.ts';
import { findKnownImage } from '../../src/pod/image.ts';
import { KNOWN_IMAGES } from '../../src/pod/known-images.ts';
import { admit, configOf, hasLinks, namesOf, ndotsOf, podWith } from '../support/mutation.ts';

test.each([
  ['pachyderm/pachd', true],
  ['docker.io/pachyderm/pachd:2.9', true],
  [`mirror.example:5000/hub/pachyderm/pachd:2@sha256:${'0'.repeat(64)}`, true],
  ['logstash:8', true],
  ['mirror.example/logstash', true],
  ['registry.datadoghq.com/agent:7', true],
  ['mirror.example/agent:7', false],
  ['someone/logstash', false],
  ['not-pachyderm/pachd', false],
  ['pachyderm/pachd/tools', false],
  ['', false],
])('%s is known: %s', (image, known) => {
  expect(findKnownImage(image) !== undefined).toBe(known);
});

test.each(KNOWN_IMAGES.flatMap(({ repositories }) => repositories))(
  '%s is guarded, unless that is turned off',
  (image) => {
    const isGuarded = (text) => admit(podWith({ image }), { config: configOf(text) }).decisions.some(isGuard);
    expect([isGuarded(''), isGuarded('knownImages: false')]).toEqual([true, false]);
  },
);

test("only the pod's own annotations overrule a known image", () => {
  const containers = ['pachyderm/pachd', 'logstash', 'fluent/fluent-bit'].map((image, i) => ({ name: `c${i}`, image }));
  const summary = (annotations, text) => {
    const result = admit(podWith({}, annotations, { containers }), { config: configOf(text) });
    return [hasLinks(result), namesOf(result, 1).includes('NODE_NAME'), ndotsOf(result)];
  };
  const block = 'pods: [{ images: ["*"], serviceLinks: false, env: [NODE_NAME], dns: { ndots: 1 } }]';
  const annotations = { 'podwire.io/service-links': 'false', 'podwire.io/env': 'NODE_NAME', 'podwire.io/ndots': '1' };
  expect([summary({}, block), summary(annotations, '')]).toEqual([
    [true, false, 3],
    [false, true, 1],
  ]);
});

test('a container that defines the links of its image does not need them', () => {
  const env = ['ETCD_SERVICE_HOST', 'ETCD_SERVICE_PORT'].map((name) => ({ name, value: '1' }));
  const links = (some) => hasLinks(admit(podWith({ image: 'pachyderm/pachd', env: some })));
  expect([links(env), links(env.slice(1))]).toEqual([false, true]);
});
