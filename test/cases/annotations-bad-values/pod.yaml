# Each bad value costs one setting, or one item, and one warning.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/ndots: "two"
    podwire.io/dns: "flase"
    podwire.io/env: "+NAMESPAC, +POD_NAME"
    podwire.io/dns-searches: "a_b.example, corp.example"
    podwire.io/dns-options: "timeout=2, edns0"
    podwire.io/cluster-domain: "corp internal"
    podwire.io/skip-containers: "a/b"
    podwire.io/inject: "maybe"
spec:
  containers:
    - name: app
      image: app
