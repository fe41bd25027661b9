# ndots is never raised past 5.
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
  containers:
    - name: app
      image: app
      args: [_peer._tcp.a.etcd.shop.svc]
