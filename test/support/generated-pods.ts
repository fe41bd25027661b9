// Pods that the API server accepts, with annotations as people write and mistype them.
import fc from 'fast-check';
import { ANNOTATIONS } from '../../src/pod/annotations.ts';
import { BUILT_IN_VARIABLES } from '../../src/pod/variables.ts';

/** FUZZ_RUNS and FUZZ_SEED turn the quick, seeded run into a long one. */
export const runs = (quick) => ({
  numRuns: Number(process.env.FUZZ_RUNS ?? quick),
  seed: Number(process.env.FUZZ_SEED ?? 1),
});

const oneOf = (...values) => fc.constantFrom(...values);
const some = (item, maxLength = 3) => fc.array(item, { maxLength });
const joined = (item, maxLength, between = oneOf('')) =>
  fc.tuple(fc.array(item, { maxLength, size: 'max' }), between).map(([items, separator]) => items.join(separator));
const partly = (fields, ...requiredKeys) => fc.record(fields, { requiredKeys, noNullPrototype: true });

const PIECES =
  `db data shop svc .svc .shop .SVC .cluster.local a.b.svc a.b.shop . . - _ : / // @ = , " ' \` \\ * % $ $$ ( ) { }
  $( \${ $(A) $(B) \${A} $B $(POD_IP) $(NAMESPACE) $(CLUSTER_DOMAIN) $(SERVICE_NAME) $(DB_SERVICE_HOST) $DB_PORT_1_TCP
  \${NODE_NAME:-$HOSTNAME} $(own) $(OWN_URL) .cache .pod $(DB_PORT) \${B:-shop} _SERVICE_PORT
  A= ;B= "$A" %s %2F .a.b.svc $(A).svc http:// ~ İ __proto__`.split(/\s+/);

/** Text that is dense with what the scanners look for. */
export const texts = joined(
  fc.oneof({ weight: 12, arbitrary: oneOf(...PIECES, ' ', '\n') }, fc.string({ unit: 'binary', maxLength: 3 })),
  10,
);

const domains = fc.oneof(
  oneOf('corp.example', 'cluster.local', 'svc.cluster.local', 'data.svc'),
  fc.tuple(fc.nat(99), fc.nat(5)).map(([id, labels]) => `${`${'x'.repeat(47)}.`.repeat(labels)}d${id}`),
);
const lists = (item, maxLength = 4) =>
  joined(fc.oneof({ weight: 6, arbitrary: item }, texts), maxLength, oneOf(',', ', ', '\n'));
const switches = fc.oneof(oneOf('true', 'Yes', 'on', 'enabled', 'false', 'OFF'), texts);
const DEFINED = ['own', 'OWN', 'OWN_URL', 'A', 'SERVICE_80_NAME'];
const names = oneOf('app', 'web', 'istio-proxy', 'setup', 'sidecar');
const signedVariables = fc
  .tuple(oneOf('', '+', '+', '-'), oneOf(...BUILT_IN_VARIABLES, 'NODE_RACK', 'none', ...DEFINED))
  .map((parts) => parts.join(''));

const ANNOTATION_VALUES = {
  [ANNOTATIONS.inject]: fc.oneof({ weight: 5, arbitrary: oneOf('true') }, switches),
  [ANNOTATIONS.skipContainers]: lists(names, 2),
  [ANNOTATIONS.env]: lists(signedVariables),
  [ANNOTATIONS.serviceLinks]: switches,
  [ANNOTATIONS.mode]: fc.oneof({ weight: 5, arbitrary: oneOf('apply') }, oneOf('observe'), texts),
  [ANNOTATIONS.linkServices]: lists(oneOf('db', 'db', 'hub'), 2),
  [ANNOTATIONS.dns]: switches,
  [ANNOTATIONS.ndots]: fc.oneof(fc.integer({ min: -1, max: 17 }).map(String), texts),
  [ANNOTATIONS.clusterDomain]: fc.oneof(domains, texts),
  [ANNOTATIONS.dnsSearches]: fc.oneof(lists(domains), lists(domains, 50)),
  [ANNOTATIONS.dnsOptions]: lists(
    oneOf('edns0', 'timeout:2', 'timeout: 3', 'ndots:4', 'ndots:x', 'a\nnameserver 192.0.2.1'),
  ),
  [ANNOTATIONS.qualifyNames]: fc.oneof(oneOf('true'), switches),
  [ANNOTATIONS.serviceContainer]: fc.oneof(names, texts),
  'podwire.io/typo': texts,
  'service.podwire.io/name': texts,
  'service.podwire.io/Name': texts,
  'service.podwire.io/80-name': texts,
  'service.podwire.io/81.tags': texts,
  'service.podwire.io/port': oneOf('80', '81', 'x'),
  'node.podwire.io/NODE_ZONE': oneOf('zone-a', 'stale'),
  'kubectl.kubernetes.io/default-container': names,
  'kubectl.kubernetes.io/last-applied-configuration': oneOf('{}'),
  constructor: texts,
};

const annotations = fc
  .subarray(Object.keys(ANNOTATION_VALUES))
  .chain((keys) =>
    fc.record(Object.fromEntries(keys.map((key) => [key, ANNOTATION_VALUES[key]])), { noNullPrototype: true }),
  );

const variableNames = oneOf('A', 'B', 'POD_IP', 'NAMESPACE', 'SERVICE_NAME', 'SERVICE_80_NAME', 'DB_SERVICE_HOST');
const dataNames = oneOf('one', 'two');
const dataKeys = oneOf('A', 'B', 'NODE_NAME', 'OWN', 'DB_SERVICE_HOST', 'run.sh');
const keyRef = partly({ name: dataNames, key: dataKeys, optional: fc.boolean() }, 'name', 'key');

const variables = fc.oneof(
  fc.tuple(variableNames, keyRef).map(([name, configMapKeyRef]) => ({ name, valueFrom: { configMapKeyRef } })),
  { weight: 5, arbitrary: partly({ name: variableNames, value: texts }, 'name', 'value') },
  variableNames.map((name) => ({ name, valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } })),
);

const container = (name, init) =>
  partly(
    {
      name: oneOf(name),
      image: oneOf('example.test/app'),
      env: some(variables, 5),
      envFrom: some(
        partly(
          { prefix: oneOf('NODE_'), configMapRef: partly({ name: dataNames, optional: fc.boolean() }, 'name') },
          'configMapRef',
        ),
        2,
      ),
      volumeMounts: oneOf(
        [{ name: 'files', mountPath: '/files' }],
        [{ name: 'files', mountPath: '/run.sh', subPath: 'run.sh' }],
      ),
      resources: oneOf({ limits: { cpu: '1' } }, { requests: { memory: '1Mi' } }),
      command: some(texts),
      args: some(texts),
      ports: fc.subarray([80, 81]).map((ports) => ports.map((containerPort) => ({ containerPort }))),
      ...(init
        ? { restartPolicy: oneOf('Always') }
        : { readinessProbe: texts.map((text) => ({ exec: { command: ['check', text] } })) }),
    },
    'name',
    'image',
  );

const containers = (choices, init, minLength) =>
  fc
    .shuffledSubarray(choices, { minLength })
    .chain((chosen) => fc.tuple(...chosen.map((name) => container(name, init))));

const dnsConfig = partly({
  options: fc.subarray([{ name: 'ndots', value: '3' }, { name: 'timeout', value: '1' }, { name: 'edns0' }]),
  searches: fc
    .oneof(
      oneOf(['prod.svc.cluster.local', 'svc.cluster.local', 'cluster.local']),
      some(domains),
      fc.array(domains, { maxLength: 32, size: 'max' }),
    )
    .map((all) => {
      while (all.join(' ').length > 2048) all.pop();
      return all;
    }),
});

const specs = partly(
  {
    containers: containers(['app', 'web', 'istio-proxy'], false, 1),
    initContainers: containers(['setup', 'sidecar'], true, 0),
    enableServiceLinks: fc.boolean(),
    dnsPolicy: oneOf('ClusterFirst', 'ClusterFirst', 'ClusterFirstWithHostNet', 'Default', 'None'),
    dnsConfig,
    nodeName: oneOf('lab-node', 'no-such-node'),
    volumes: dataNames.map((name) => [{ name: 'files', configMap: { name } }]),
  },
  'containers',
  'volumes',
).map((spec) =>
  spec.dnsPolicy === 'None' ? { ...spec, dnsConfig: { ...spec.dnsConfig, nameservers: ['192.0.2.53'] } } : spec,
);

const owner = { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: 'app', uid: 'b1c5f1a0-0000-4000-8000-000000000000' };

export const pods = fc
  .tuple(
    partly(
      {
        generateName: oneOf('app-'),
        annotations,
        labels: oneOf({ app: 'till' }, { 'velero.io/restore-name': 'a' }),
        ownerReferences: oneOf([owner]),
      },
      'generateName',
    ),
    specs,
  )
  .map(([metadata, spec]) => structuredClone({ apiVersion: 'v1', kind: 'Pod', metadata, spec }));

const unreadOr = (object) =>
  fc.oneof(
    { weight: 6, arbitrary: object },
    oneOf('missing', 'forbidden').map((unread) => ({ unread })),
  );
const named = (kind, name, fields) =>
  unreadOr(fields).map((object) => ({ kind, ...object, metadata: { ...object.metadata, name } }));
const data = fc.dictionary(dataKeys, texts, { noNullPrototype: true });

/** Objects for `surroundingsOf`. */
export const surroundingObjects = fc
  .tuple(
    ...['one', 'two'].map((name) => named('ConfigMap', name, partly({ data }))),
    named('Secret', 'one', partly({ stringData: data })),
    named('Service', 'db', oneOf({ spec: { clusterIP: '10.96.0.7', ports: [{ port: 1 }] } })),
    named('Namespace', 'shop', partly({ metadata: partly({ annotations }) })),
    named('Namespace', 'cache', oneOf({})),
  )
  .chain((objects) => fc.oneof({ weight: 3, arbitrary: oneOf(objects) }, fc.subarray(objects)));

const FIELDS = [
  'status.hostIP',
  'status.podIPs',
  'metadata.uid',
  "metadata.labels['app']",
  "metadata.annotations['constructor']",
];

/** It refers only to the names before it in DEFINED, so there is no cycle. */
function definition(index) {
  const targets = [...DEFINED.slice(0, index), 'B', 'NODE_IP', 'NODE_ZONE', 'SERVICE_NAME', 'DB_SERVICE_HOST'];
  const piece = oneOf('otel.monitoring.svc', '.data', ':', '$$', ' ', ...targets.map((name) => `$(${name})`));
  const valueFrom = fc.oneof(
    oneOf(...FIELDS).map((fieldPath) => ({ fieldRef: { fieldPath } })),
    oneOf(
      { resource: 'limits.cpu', divisor: '1m' },
      { resource: 'requests.cpu', divisor: 1 },
      { resource: 'requests.memory', divisor: '1Mi' },
      { resource: 'limits.hugepages-2Mi' },
    ).map((resourceFieldRef) => ({ resourceFieldRef })),
    fc.tuple(oneOf('configMapKeyRef', 'secretKeyRef'), keyRef).map(([kind, reference]) => ({ [kind]: reference })),
  );
  return fc.oneof(
    { weight: 2, arbitrary: joined(piece, 4).map((value) => ({ value })) },
    valueFrom.map((from) => ({ valueFrom: from })),
  );
}

const choices = some(
  fc
    .tuple(oneOf('', '+', '+', '+', '-'), oneOf(...DEFINED, ...DEFINED, ...BUILT_IN_VARIABLES))
    .map((parts) => parts.join('')),
  6,
);
const settings = {
  env: choices,
  serviceLinks: fc.boolean(),
  skipContainers: some(names, 1),
  dns: partly({
    enabled: oneOf(true, true, false),
    ndots: fc.nat(5),
    qualifyNames: fc.boolean(),
    svcZone: fc.boolean(),
  }),
};

/** Valid configurations, as plain objects. */
export const configurations = partly(
  {
    variables: fc.record(Object.fromEntries(DEFINED.map((name, index) => [name, definition(index)])), {
      noNullPrototype: true,
    }),
    ...settings,
    nodeFacts: partly({ enabled: fc.boolean() }),
    namespaces: some(partly({ match: oneOf('*', ['a', 's*']), ...settings }, 'match'), 1),
    pods: some(
      fc.oneof(
        partly({ images: oneOf(['*/app']), ...settings }, 'images'),
        partly({ matchLabels: oneOf({ app: 'till' }), ...settings }, 'matchLabels'),
      ),
      2,
    ),
  },
  'variables',
  'env',
);
