# More domains and options, as people type them.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/dns-searches: "Data.svc,\n.corp.example.,"
    podwire.io/dns-options: "timeout: 2 edns0, ndots:3"
    podwire.io/env: "none"
spec:
  enableServiceLinks: false
  containers:
    - name: app
      image: app
