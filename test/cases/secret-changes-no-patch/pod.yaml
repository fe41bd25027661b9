# The webhook reads no Secret, so no command lets one change the patch.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-5d8f-
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: app-5d8f, controller: true }]
spec:
  containers:
    - name: app
      image: example/app
      env: [{ name: DSN, valueFrom: { secretKeyRef: { name: db, key: dsn } } }]
