# The label opts out, whatever the annotation says.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  labels:
    podwire.io/inject: "disabled"
  annotations:
    podwire.io/inject: "true"
spec:
  containers:
    - name: app
      image: app
