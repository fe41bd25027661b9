# Two keys for one variable, or text that no variable can hold, cost that key.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    service.podwire.io/a-b: "first"
    service.podwire.io/a.b: "second"
    service.podwire.io/nul: "a\u0000b"
    podwire.io/env: "none"
    podwire.io/dns: "false"
spec:
  enableServiceLinks: false
  containers:
    - name: app
      image: app
