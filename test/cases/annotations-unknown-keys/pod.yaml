# A mistyped key is answered with the nearest one.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/ndot: "1"
    services.podwire.io/name: "web"
    Podwire.io/env: "none"
    notpodwire.io/env: "x"
    podwire.io/env: "none"
    podwire.io/dns: "false"
spec:
  enableServiceLinks: false
  containers:
    - name: app
      image: app
