# A node selector tells a Windows pod too.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/env: "none"
spec:
  enableServiceLinks: false
  nodeSelector: { kubernetes.io/os: windows }
  containers:
    - name: app
      image: app
