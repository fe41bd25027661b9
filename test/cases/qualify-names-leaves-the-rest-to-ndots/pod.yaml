# A name in a probe, or one that other text continues, is not rewritten.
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
      env:
        - { name: BASE, value: db.data.svc }
        - { name: FULL, value: $(BASE).cluster.local }
      args: [web.shop.svc]
      livenessProbe:
        exec: { command: [ping, db-0.db.shop.svc] }
