# ndots is raised just enough for the longest short name.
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
  containers:
    - name: app
      image: app
      env:
        - { name: DB, value: "postgres://me:secret@db.data.svc:5432/app" }
      args: ["--peer=$(POD_NAME).etcd.$(NAMESPACE).svc:2380"]
