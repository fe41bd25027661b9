# A pod that names its node gets the facts at once, and empty ones for what the node lacks.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/env: "NODE_HOSTNAME, NODE_RACK, NODE_REGION, NODE_ZONE"
    node.podwire.io/NODE_RACK: "stale"
    node.podwire.io/NODE_ZONE: "zone-a"
    node.podwire.io/OTHER: "x"
    podwire.io/dns: "false"
spec:
  enableServiceLinks: false
  nodeName: node-1
  containers:
    - name: app
      image: app
