# Under Default a pod gets only what its annotations ask for.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/ndots: "0"
    podwire.io/env: "none"
spec:
  enableServiceLinks: false
  dnsPolicy: Default
  containers:
    - name: app
      image: app
