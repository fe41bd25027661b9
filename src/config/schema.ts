// The configuration file's schema. The chart's values schema is generated from it.
import * as z from 'zod/mini';
import { nearest, quote } from '../base/text.ts';
import { DOMAIN, MAX_DOMAIN_LENGTH, MAX_NDOTS, RESOLVER_OPTION } from '../pod/values.ts';

function shown(input: unknown): string {
  if (typeof input === 'string') return quote(input, 60);
  if (typeof input === 'number' || typeof input === 'boolean') return String(input);
  if (input == null) return 'nothing';
  return Array.isArray(input) ? 'a list' : 'a map';
}

const mustBe = (expected: string) => ({
  error({ input, expected: type }: { input?: unknown; expected?: unknown }) {
    const quoted = (type === 'number' || type === 'boolean') && /^(?:\d+|true|false)$/.test(String(input));
    return `must be ${expected}, not ${shown(input)}${quoted && typeof input === 'string' ? '; write it without quotes' : ''}`;
  },
});

function text(pattern: RegExp, expected: string, maxLength = MAX_DOMAIN_LENGTH) {
  const fault = { ...mustBe(expected), abort: true };
  return z.string(fault).check(z.regex(pattern, fault), z.maxLength(maxLength, fault));
}

/** A key with nothing after it is the same as no key. */
const key = <T extends z.ZodMiniType>(type: T, description: string) => z.nullish(type).check(z.describe(description));

const list = <T extends z.ZodMiniType>(item: T) => z.array(item, mustBe('a list'));

function map<Shape extends z.core.$ZodLooseShape>(shape: Shape) {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `is not a known key; did you mean ${nearest(issue.keys[0] ?? '', Object.keys(shape))}?`
        : mustBe('a map').error(issue),
  });
}

const flag = z.boolean(mustBe('true or false'));
const domain = text(DOMAIN, 'a domain name');
const container = text(/^[A-Za-z0-9][A-Za-z0-9-]*$/, "a container's name", 63);
// A node fact's name also ends an annotation's key, which has at most 63 characters and ends in a letter or digit.
const variable = text(/^[A-Za-z](?:[A-Za-z0-9_]*[A-Za-z0-9])?$/, "a variable's name", 63);
const labelKey = text(/^(?:[a-z0-9.-]+\/)?[A-Za-z0-9](?:[A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?$/, "a label's key", 317);
const namespacePattern = text(/^[a-z0-9*-]+$/, "a namespace's name, in which * stands for any text");
const servicePattern = text(/^(?:[A-Za-z0-9*_.-]|\{namespace\})+$/, 'a name, in which * and {namespace} may stand');
const inRange = { ...mustBe(`a number from 0 to ${MAX_NDOTS}`), abort: true };
const ndots = z.int(inRange).check(z.gte(0, inRange), z.lte(MAX_NDOTS, inRange));
// The second pattern is "not ndots", spelt out because Helm's regular expressions have no look-ahead.
const option = text(RESOLVER_OPTION, 'a resolver option such as edns0 or timeout:2').check(
  z.regex(/^(?:[^nN]|.$|.[^dD])/, { error: 'is set with dns.ndots, not as an option' }),
);
const labels = z.record(variable, labelKey, {
  error: (issue) => (issue.code === 'invalid_key' ? "is not a variable's name" : mustBe('a map').error(issue)),
});

const settings = {
  mode: key(
    z.enum(['apply', 'observe'], mustBe('apply or observe')),
    'observe warns, logs and counts, and changes nothing.',
  ),
  clusterDomain: key(domain, "The cluster's DNS domain. In a pod the default comes from podwire's own resolv.conf."),
  env: key(list(variable), 'The variables that every container gets.'),
  skipContainers: key(list(container), 'Containers that are left alone.'),
  serviceLinks: key(flag, 'true leaves enableServiceLinks as it came.'),
  dns: key(
    map({
      ndots: key(ndots, "The resolver's ndots."),
      clusterSuffixes: key(flag, "Add the cluster domain's three search domains."),
      searches: key(list(domain), 'More search domains. One that ends in .svc is completed with the cluster domain.'),
      options: key(list(option), 'More resolver options.'),
      qualifyNames: key(flag, 'Append the cluster domain to *.svc names in env, command and args.'),
    }),
    "What is merged into a pod's dnsConfig.",
  ),
  nodeFacts: key(
    map({
      enabled: key(flag, "Let pods ask for their node's facts."),
      labels: key(labels, 'More facts: a variable, and the node label that it holds.'),
    }),
    'Facts of the node as variables.',
  ),
  register: key(
    map({ allowedNames: key(list(servicePattern), 'The service names that may be registered.') }),
    'Settings of podwire register.',
  ),
};

export const configSchema = map({
  ...settings,
  namespaces: key(
    list(map({ match: namespacePattern, ...settings })),
    'Settings for some namespaces. The first block that matches counts.',
  ),
});

/** The top level, or a block under `namespaces`. */
export type Layer = Omit<z.infer<typeof configSchema>, 'namespaces'>;

export const configJsonSchema = (): object => z.toJSONSchema(configSchema, { target: 'draft-7' });
