# A fact refers to the annotation that binding writes; a copied one is removed.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/env: "NODE_ZONE, node_rack, NODE_SECRET"
    node.podwire.io/NODE_ZONE: "stale"
    podwire.io/dns: "false"
spec:
  enableServiceLinks: false
  containers:
    - name: app
      image: app
