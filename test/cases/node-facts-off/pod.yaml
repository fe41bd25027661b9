# With node facts off a pod that asks is told how to turn them on.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/env: "POD_IP, NODE_ZONE"
    podwire.io/dns: "false"
spec:
  enableServiceLinks: false
  containers:
    - name: app
      image: app
