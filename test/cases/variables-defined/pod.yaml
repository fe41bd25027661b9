# Each kind of definition. The pod has a CPU limit and an app label, but no memory limit and no version.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-5d8f-
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: app-5d8f, controller: true }]
  labels: { app: till }
spec:
  containers:
    - name: app
      image: example/app
      resources: { limits: { cpu: 500m } }
