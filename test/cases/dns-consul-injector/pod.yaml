# A pod for the Consul injector gets no dnsConfig.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    consul.hashicorp.com/connect-inject: "true"
    podwire.io/env: "none"
spec:
  enableServiceLinks: false
  containers:
    - name: app
      image: app
