import { expect, test } from 'vitest';
import { admit, configOf, podWith } from '../../support/mutation.ts';

/** A valid domain of this length. */
const domainOf = (length, letter = 'a') => `${letter}.`.repeat(length).slice(0, length - 1) + letter;
const searchesOf = ({ pod }) => pod.spec.dnsConfig.searches ?? [];
const resolver = { clusterDomain: 'cluster.local', nodeSearches: ['region.compute.test', 'corp.test'] };
const KUBELET_LINE = 'shop.svc.cluster.local svc.cluster.local cluster.local region.compute.test corp.test';

test("a line of 247 characters, the node's domains included, is the longest that is made", () => {
  const withDomain = (length) =>
    admit(podWith(), { config: configOf(`dns: { searches: [${domainOf(length)}] }`, resolver) });
  const room = 247 - KUBELET_LINE.length - 1;
  expect(searchesOf(withDomain(room))).toContain(domainOf(room));
  expect(searchesOf(withDomain(room + 1))).toHaveLength(3);
  expect(withDomain(room + 1).codes).toEqual(['search-over-musl-limit']);
});

test("the kubelet's own domains cost nothing, even on a line that is already too long", () => {
  const result = admit(podWith({}, {}, { dnsConfig: { searches: [domainOf(250)] } }));
  expect([searchesOf(result).length, result.codes]).toEqual([4, []]);
});

test("a second cluster domain's three do count", () => {
  const config = configOf(`clusterDomain: ${domainOf(70)}`, resolver);
  expect(admit(podWith(), { config }).codes).toEqual(['search-over-musl-limit']);
});

test('under None the line holds only what the pod lists', () => {
  const pod = podWith({}, { 'podwire.io/dns-searches': domainOf(247) }, { dnsPolicy: 'None' });
  expect(admit(pod, { config: configOf('', resolver) }).codes).toEqual([]);
});

test("the API's 2048 characters are never passed", () => {
  const searches = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'].map((letter) => domainOf(249, letter));
  const withDomain = (length) =>
    admit(podWith({}, { 'podwire.io/dns-searches': domainOf(length) }, { dnsPolicy: 'None', dnsConfig: { searches } }));
  expect(searchesOf(withDomain(48)).join(' ')).toHaveLength(2048);
  expect([searchesOf(withDomain(49)), withDomain(49).codes]).toEqual([searches, ['search-over-api-limit']]);
});

test('a domain that completing makes too long is left out', () => {
  const result = admit(podWith({}, { 'podwire.io/dns-searches': `${domainOf(245)}.svc` }));
  expect([searchesOf(result).length, result.codes]).toEqual([3, ['search-over-api-limit']]);
});

test('with no namespace known, its domain is left out and that is said', () => {
  const result = admit(podWith(), { namespace: undefined });
  expect([searchesOf(result), result.codes]).toEqual([['svc.cluster.local', 'cluster.local'], ['namespace-unknown']]);
});

test("under Default the line holds the node's domains, and not the cluster's", () => {
  const room = 247 - resolver.nodeSearches.join(' ').length - 1;
  const codesWith = (length) =>
    admit(podWith({}, { 'podwire.io/dns-searches': domainOf(length) }, { dnsPolicy: 'Default' }), {
      config: configOf('', resolver),
    }).codes;
  expect([codesWith(room), codesWith(room + 1)]).toEqual([[], ['search-line-too-long']]);
});

test('what podwire adds counts toward the 2048 too, and each limit gives its own warning', () => {
  const domains = 'abcdefghi'.split('').map((letter) => domainOf(253, letter));
  const result = admit(podWith({}, { 'podwire.io/dns-searches': domains.join() }, { dnsPolicy: 'None' }));
  expect([searchesOf(result), result.codes]).toEqual([
    domains.slice(0, 8),
    ['search-line-too-long', 'search-over-api-limit'],
  ]);
});

test("an unknown namespace is not remarked on where the cluster's domains are not added", () => {
  const config = configOf('dns: { clusterSuffixes: false, searches: [corp.example] }');
  expect(admit(podWith(), { namespace: undefined, config }).codes).toEqual([]);
});
