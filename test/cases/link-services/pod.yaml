# One Service is linked, and links are off.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-5d8f-
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: app-5d8f, controller: true }]
  annotations:
    podwire.io/link-services: hub
spec:
  containers:
    - name: app
      image: example/app
      args: ["--target=http://hub:$(HUB_SERVICE_PORT)"]
