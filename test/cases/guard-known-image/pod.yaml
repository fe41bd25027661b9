# The program reads links that no manifest shows.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-5d8f-
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: app-5d8f, controller: true }]
spec:
  containers:
    - name: app
      image: mirror.example/ghcr/kubeflow/kfp-api-server:2.16.0
