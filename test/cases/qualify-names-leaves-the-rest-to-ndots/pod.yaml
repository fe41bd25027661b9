# A name in a probe is not rewritten.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/env: "none"
spec:
  enableServiceLinks: false
  containers:
    - name: app
      image: app
      args: [web.shop.svc]
      livenessProbe:
        exec: { command: [ping, db-0.db.shop.svc] }
