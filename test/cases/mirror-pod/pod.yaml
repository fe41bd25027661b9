# A mirror pod is left alone.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    kubernetes.io/config.mirror: ""
spec:
  containers:
    - name: app
      image: app
