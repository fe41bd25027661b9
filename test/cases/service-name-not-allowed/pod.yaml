# A name outside register.allowedNames is warned of, and its variable is still added.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    service.podwire.io/name: "bank-web"
    podwire.io/env: "none"
    podwire.io/dns: "false"
spec:
  enableServiceLinks: false
  containers:
    - name: app
      image: app
      ports: [{ containerPort: 80 }]
