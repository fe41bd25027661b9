// The JSON Schema of the chart's values. Kubernetes' own structures are left for the API server to check.
const text = { type: 'string' };
const flag = { type: 'boolean' };
const anyObject = { type: 'object' };
const textMap = { type: 'object', additionalProperties: text };
const listOf = (items) => ({ type: 'array', items });
const objects = listOf(anyObject);
const oneOf = (...choices) => ({ type: 'string', enum: choices });
const matching = (pattern) => ({ type: 'string', pattern });
const whole = (minimum, maximum) => ({ type: 'integer', minimum, maximum });
const fields = (properties, more = {}) => ({ type: 'object', additionalProperties: false, properties, ...more });

const failurePolicy = oneOf('Fail', 'Ignore');
// The container has no right to bind a lower port.
const port = whole(1024, 65_535);
const scheduling = { priorityClassName: text, nodeSelector: textMap, tolerations: objects, affinity: anyObject };
const workload = {
  replicas: whole(0),
  hostNetwork: flag,
  env: objects,
  podAnnotations: textMap,
  resources: anyObject,
  ...scheduling,
};

/** "This or null" as two types and not two schemas, for which Helm would report each fault at every level above it. */
function withoutAnyOf(schema) {
  return JSON.parse(JSON.stringify(schema), (_key, node) => {
    if (!node?.anyOf) return node;
    const { anyOf, ...rest } = node;
    const [own] = anyOf;
    return { ...rest, ...own, type: [own.type, 'null'], enum: own.enum && [...own.enum, null] };
  });
}

/** `config` is the program's own schema. */
export function valuesSchema({ $schema: _dialect, ...config }) {
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    $comment: 'Written by `npm run manifests`.',
    ...fields({
      // Helm adds these two when the chart is a dependency of another.
      global: anyObject,
      enabled: flag,
      image: fields({
        repository: { type: 'string', minLength: 1 },
        // `--set image.tag=1234567` gives a number. The templates refuse one from a file, and say why.
        tag: { type: ['string', 'number'] },
        pullPolicy: oneOf('Always', 'IfNotPresent', 'Never'),
      }),
      imagePullSecrets: listOf(fields({ name: text })),
      config: withoutAnyOf(config),
      logLevel: oneOf('trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'),
      excludeNamespaces: listOf(matching('^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$')),
      failurePolicy,
      timeoutSeconds: whole(1, 30),
      webhookConfigurationName: matching('^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$'),
      check: fields({ enabled: flag }),
      bind: fields({ failurePolicy }),
      certificates: fields({
        mode: oneOf('self-managed', 'cert-manager', 'files'),
        issuerRef: fields(
          { name: text, kind: text, group: text },
          { dependencies: { kind: ['name'], group: ['name'] } },
        ),
        secretName: text,
        caBundle: matching('^$|-----BEGIN CERTIFICATE-----'),
      }),
      port,
      opsPort: port,
      ...workload,
      topologySpreadConstraints: objects,
      podLabels: textMap,
      podSecurityContext: anyObject,
      podDisruptionBudget: fields({ enabled: flag }),
      autoscaling: fields({
        enabled: flag,
        minReplicas: whole(1),
        maxReplicas: whole(1),
        targetCPU: { type: ['string', 'number'] },
      }),
      networkPolicy: fields({ enabled: flag, webhookFrom: objects, opsFrom: objects }),
      serviceMonitor: fields({ enabled: flag, interval: matching('^([0-9]+(ms|s|m|h))+$'), labels: textMap }),
      prometheusRule: fields({ enabled: flag, labels: textMap }),
      register: fields({
        url: matching('^$|^(consul|consul-catalog|cloudmap)://'),
        clusterName: matching('^$|^[a-z0-9][a-z0-9._-]{0,62}$'),
        fromEnv: flag,
        opsPort: port,
        ...workload,
        envFrom: objects,
        volumes: objects,
        volumeMounts: objects,
        serviceAccount: fields({ annotations: textMap }),
      }),
    }),
  };
}
