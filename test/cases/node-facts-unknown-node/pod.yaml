# A node that podwire does not know gives a warning.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/env: "NODE_ZONE"
    podwire.io/dns: "false"
spec:
  enableServiceLinks: false
  nodeName: node-2
  containers:
    - name: app
      image: app
