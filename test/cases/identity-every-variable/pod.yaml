# Each optional variable refers to its field.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/env: "POD_IPS, NODE_IPS, POD_NAME, POD_UID, POD_NAMESPACE, NAMESPACE, POD_SERVICE_ACCOUNT, CLUSTER_DOMAIN"
    podwire.io/dns: "false"
spec:
  enableServiceLinks: false
  containers:
    - name: app
      image: app
