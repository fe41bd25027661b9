# The first block that matches the pod counts.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-5d8f-
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: app-5d8f, controller: true }]
spec:
  containers:
    - name: app
      image: registry.example/legacy/till:3
