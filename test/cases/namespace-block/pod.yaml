# The first block that matches merges over the top level, key by key.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
spec:
  containers:
    - name: app
      image: app
