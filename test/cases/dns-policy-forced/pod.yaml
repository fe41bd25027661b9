# The annotation applies the whole rule whatever the policy.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/dns: "on"
    podwire.io/env: "none"
spec:
  enableServiceLinks: false
  dnsPolicy: Default
  containers:
    - name: app
      image: app
