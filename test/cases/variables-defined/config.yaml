variables:
  http_proxy: { value: "http://proxy.example:3128" }
  OTLP: { value: "http://$(NODE_IP):4317" }
  APP: { valueFrom: { fieldRef: { fieldPath: "metadata.labels['app']" } } }
  VERSION: { valueFrom: { fieldRef: { fieldPath: "metadata.labels['version']" } } }
  GOMAXPROCS: { valueFrom: { resourceFieldRef: { resource: limits.cpu, divisor: 1 } } }
  GOMEMLIMIT: { valueFrom: { resourceFieldRef: { resource: limits.memory } } }
  REGION: { valueFrom: { configMapKeyRef: { name: site, key: region } } }
  API_KEY: { valueFrom: { secretKeyRef: { name: agent, key: key, optional: false } } }
env: [http_proxy, OTLP, APP, VERSION, GOMAXPROCS, GOMEMLIMIT, REGION, API_KEY]
