# A pod asks to be only observed.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-5d8f-
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: app-5d8f, controller: true }]
  annotations:
    podwire.io/mode: observe
spec:
  containers:
    - name: app
      image: example/app
      args: [db.data.svc]
