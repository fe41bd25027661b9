import { expect, test } from 'vitest';
import { isSelectedByDefault } from '../../src/pod/opt-in.ts';

test.each([
  [{}, {}, true],
  [{}, { 'control-plane': 'controller-manager' }, true],
  [{}, { 'control-plane': 'true' }, false],
  [{}, { 'kubernetes.azure.com/managedby': 'aks' }, false],
  [{}, { 'podwire.io/inject': 'off' }, false],
  [{ metadata: { labels: { 'podwire.io/inject': 'disabled' } } }, {}, false],
  [{ metadata: { labels: { 'podwire.io/inject': 'enabled' } } }, {}, false],
  [{ spec: { priorityClassName: 'system-node-critical' } }, {}, false],
  [{ spec: { priorityClassName: 'high' } }, {}, true],
])('the pod %j in a namespace labelled %j is selected by default alone: %s', (pod, labels, selected) => {
  expect(isSelectedByDefault(pod, labels)).toBe(selected);
});
