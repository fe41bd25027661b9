# A linked Service is not there yet, so links stay on.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-5d8f-
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: app-5d8f, controller: true }]
  annotations:
    podwire.io/link-services: hub, db
spec:
  containers:
    - name: app
      image: example/app
