# A Windows pod gets nothing of DNS, even if it asks.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/dns: "true"
    podwire.io/env: "POD_IP"
spec:
  os: { name: windows }
  containers:
    - name: app
      image: app
