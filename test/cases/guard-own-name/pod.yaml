# Replicas on one node would share a member name.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-5d8f-
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: app-5d8f, controller: true }]
spec:
  containers:
    - name: app
      image: example/app
      command: [sh, -c, "echo member=${NODE_NAME:-$HOSTNAME}"]
