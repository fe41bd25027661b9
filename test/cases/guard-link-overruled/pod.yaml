# The annotation turns links off despite the guard.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/service-links: "false"
    podwire.io/env: "none"
    podwire.io/dns: "false"
spec:
  containers:
    - name: app
      image: app
      args: ["$(REDIS_SERVICE_HOST)"]
