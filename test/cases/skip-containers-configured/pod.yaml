# The configuration's list replaces the default one.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/dns: "false"
spec:
  enableServiceLinks: false
  containers:
    - name: istio-proxy
      image: istio-proxy
    - name: app
      image: app
