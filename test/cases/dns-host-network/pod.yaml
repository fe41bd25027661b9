# hostNetwork with ClusterFirst behaves as Default.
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
  hostNetwork: true
  dnsPolicy: ClusterFirst
  containers:
    - name: app
      image: app
