# No registry takes a name with a comma.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    service.podwire.io/5432-name: "orders-db,billing-db"
    podwire.io/env: "none"
    podwire.io/dns: "false"
spec:
  enableServiceLinks: false
  containers:
    - name: app
      image: app
      ports: [{ containerPort: 5432 }]
