# An annotation beats the configuration.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/ndots: "3"
    podwire.io/service-links: "off"
    podwire.io/env: "pod_name"
    podwire.io/dns-options: "timeout:1"
spec:
  containers:
    - name: app
      image: app
