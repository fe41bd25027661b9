# The spec's ndots is kept, with the warning.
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
  dnsConfig: { options: [{ name: ndots, value: "2" }] }
  containers:
    - name: app
      image: app
      args: [db.data.svc]
