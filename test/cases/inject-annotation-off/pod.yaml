# The annotation opts out, and then nothing else is read.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/inject: " No "
    podwire.io/ndots: "two"
spec:
  containers:
    - name: app
      image: app
