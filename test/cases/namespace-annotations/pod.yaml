# A Namespace's annotations are defaults, which guards still act on.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-5d8f-
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: app-5d8f, controller: true }]
  annotations:
    podwire.io/env: -POD_IP
    podwire.io/dns-options: rotate
spec:
  containers:
    - name: app
      image: example/app
      args: [db.data.svc]
