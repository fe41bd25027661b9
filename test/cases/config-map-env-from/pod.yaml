# What envFrom sets is the author's: it is not hidden, and it is no link.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-5d8f-
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: app-5d8f, controller: true }]
spec:
  containers:
    - name: app
      image: example/app
      envFrom: [{ configMapRef: { name: app } }]
      args: ["--member=$(NODE_NAME)", "--store=$(LINEAGE_SERVICE_HOST)"]
