# Without its ConfigMap a pod keeps links and ndots, and gets only the variables that it may need to start.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-5d8f-
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: app-5d8f, controller: true }]
  annotations:
    podwire.io/env: +POD_UID
spec:
  containers:
    - name: app
      image: example/app
      envFrom: [{ configMapRef: { name: app } }]
