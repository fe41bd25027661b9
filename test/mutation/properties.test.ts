import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pods, runs, texts } from '../support/generated-pods.ts';
import { admit, configOf, podWith } from '../support/mutation.ts';

const LONG = `${'y'.repeat(60)}.${'y'.repeat(60)}.example`;
const configs = fc.constantFrom(
  configOf(),
  configOf(`dns: { ndots: 1, qualifyNames: true, searches: [${LONG}, corp.example], options: [rotate, timeout:4] }`),
  configOf('env: [NAMESPACE, CLUSTER_DOMAIN, NODE_ZONE]\nnodeFacts: { enabled: true, labels: { NODE_RACK: rack } }'),
  configOf('serviceLinks: true\nskipContainers: [app]\nclusterDomain: shop', {
    clusterDomain: 'k.test',
    nodeSearches: [LONG],
  }),
);
const subjects = fc.record({
  config: configs,
  namespace: fc.constantFrom('shop', 'svc', 'local', undefined),
  origin: fc.constantFrom('review', 'review', 'manifest', 'template'),
  node: fc.constantFrom(undefined, { name: 'lab-node', labels: { 'topology.kubernetes.io/zone': 'zone-a' } }),
});

/** Adds what a newer Kubernetes might send, and the nulls that a file may hold. */
function withOddFields(pod, nulls) {
  const { spec } = pod;
  const containers = [...spec.containers, ...(spec.initContainers ?? [])];
  const parts = [
    pod,
    spec,
    spec.dnsConfig,
    ...(spec.dnsConfig?.options ?? []),
    ...containers,
    ...containers.flatMap(({ env }) => env ?? []),
  ];
  for (const part of parts) if (part) part.futureField = { kept: [1] };
  if (nulls) {
    for (const container of containers) container.env ??= null;
    pod.metadata.annotations ??= null;
    spec.dnsConfig ??= null;
  }
  return pod;
}

const oddPods = fc.tuple(pods, fc.boolean()).map(([pod, nulls]) => withOddFields(structuredClone(pod), nulls));
const holds = (check) => fc.assert(fc.property(oddPods, subjects, check), runs(1500));
const everyContainer = ({ spec }) => [...spec.containers, ...(spec.initContainers ?? [])];

test('the patch applies, and neither the pod nor the configuration is touched in making it', () => {
  holds((pod, subject) => {
    const before = JSON.stringify([pod, subject]);
    admit(pod, subject);
    expect(JSON.stringify([pod, subject])).toBe(before);
  });
});

test('a second pass changes nothing', () => {
  holds((pod, subject) => {
    expect(admit(admit(pod, subject).pod, subject).operations).toEqual([]);
  });
});

/** The result with what podwire may add taken out again. What is left must be the author's pod. */
function withoutAdditions(result, original, qualified) {
  const restore = (parent, key, before, keep) => {
    if (before?.[key] == null && parent[key] != null) {
      if (before && key in before) parent[key] = null;
      else delete parent[key];
    } else if (parent[key] != null) parent[key] = keep(parent[key], before[key]);
  };
  everyContainer(result).forEach((container, index) => {
    const before = everyContainer(original)[index];
    restore(container, 'env', before, (env, own) => {
      const start = env.findIndex(({ futureField }) => futureField);
      const added = env.filter(({ futureField }) => !futureField).map(({ name }) => name);
      expect(added.filter((name) => own.some((variable) => variable.name === name))).toEqual([]);
      return env
        .slice(start, start + own.length)
        .map((variable, i) =>
          'value' in variable ? { ...variable, value: qualified(variable.value, own[i].value) } : variable,
        );
    });
    for (const field of ['command', 'args'])
      restore(container, field, before, (words, own) => words.map((word, i) => qualified(word, own[i])));
  });
  restore(result.spec, 'dnsConfig', original.spec, (dnsConfig, own) => {
    for (const list of ['options', 'searches'])
      restore(dnsConfig, list, own, (items, mine) => items.slice(0, mine.length));
    return dnsConfig;
  });
  return result;
}

test("nothing of the author's is changed or moved, but for links, qualified names and node facts", () => {
  holds((pod, subject) => {
    const { pod: result, decisions } = admit(pod, subject);
    const mayQualify = decisions.some(({ code }) => code === 'names-qualified');
    // Qualifying only inserts: what was written is still there, in order.
    const qualified = (text, own) => {
      let found = 0;
      for (const character of text.split('')) if (character === own[found]) found++;
      return mayQualify && found === own.length ? own : text;
    };
    expect([pod.spec.enableServiceLinks, false]).toContain(result.spec.enableServiceLinks);
    const comparable = ({ metadata, spec, ...rest }) => ({
      ...rest,
      metadata: {
        ...metadata,
        annotations: Object.entries(metadata.annotations ?? {}).filter(([key]) => !key.startsWith('node.')),
      },
      spec: { ...spec, enableServiceLinks: undefined },
    });
    expect(comparable(withoutAdditions(result, pod, qualified))).toEqual(comparable(pod));
  });
});

test("the API's limits hold, nothing is repeated, and no text can forge a line of resolv.conf", () => {
  holds((pod, subject) => {
    const { searches = [], options = [] } = admit(pod, subject).pod.spec.dnsConfig ?? {};
    expect(searches.length).toBeLessThanOrEqual(32);
    expect(searches.join(' ').length).toBeLessThanOrEqual(2048);
    for (const domain of searches.slice(pod.spec.dnsConfig?.searches?.length)) {
      expect(domain).toMatch(/^(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/);
      expect(searches.indexOf(domain)).toBe(searches.lastIndexOf(domain));
    }
    expect(new Set(options.map(({ name }) => name)).size).toBe(options.length);
    for (const { name, value = '' } of options) expect(name + value).toMatch(/^[\w.-]+$/);
  });
});

test('warnings are few, short and on one line', () => {
  holds((pod, subject) => {
    const { messages } = admit(pod, subject);
    expect(messages.length).toBeLessThanOrEqual(10);
    for (const message of messages) expect(message).toMatch(/^[^\p{C}\p{Zl}\p{Zp}]{1,120}$/u);
  });
});

test('a service annotation reaches the container as the text that was written', () => {
  /** What the kubelet makes of a value in which every variable is defined. */
  const expand = (value) => value.replace(/\$\$|\$\([^)]*\)/g, (match) => (match === '$$' ? '$' : 'expanded'));
  fc.assert(
    fc.property(
      texts.filter((text) => !text.includes('\0')),
      (text) => {
        const { pod } = admit(podWith({}, { 'service.podwire.io/tags': text, 'podwire.io/qualify-names': 'true' }));
        expect(expand(pod.spec.containers[0].env.at(-1).value)).toBe(text);
      },
    ),
    runs(1500),
  );
});

test('once its names are qualified, a text has no short .svc name left to warn of', () => {
  const config = configOf('dns: { ndots: 1 }');
  fc.assert(
    fc.property(texts, (text) => {
      const { pod } = admit(podWith({ args: [text] }, { 'podwire.io/qualify-names': 'true' }), { config });
      const again = admit(podWith({ args: pod.spec.containers[0].args }, { 'podwire.io/qualify-names': 'true' }), {
        config,
      });
      expect(again.decisions.map(({ code }) => code)).not.toContain('names-qualified');
    }),
    runs(3000),
  );
});
