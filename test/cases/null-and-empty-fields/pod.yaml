# Null and empty fields are filled like missing ones.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
spec:
  dnsConfig: { options: null, searches: [] }
  initContainers: null
  containers:
    - name: a
      image: a
      env: null
    - name: b
      image: b
      env: []
      args: [null]
