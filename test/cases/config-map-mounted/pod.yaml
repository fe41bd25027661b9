# A mounted file holds a short name, and a script reads a link.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-5d8f-
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: app-5d8f, controller: true }]
spec:
  containers:
    - name: app
      image: example/app
      volumeMounts: [{ name: files, mountPath: /config }]
  volumes: [{ name: files, configMap: { name: app } }]
