# The annotation names the container.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/service-container: "app"
    service.podwire.io/name: "app"
    service.podwire.io/port: "80"
    podwire.io/env: "none"
    podwire.io/dns: "false"
spec:
  enableServiceLinks: false
  containers:
    - name: web
      image: web
      ports: [{ containerPort: 80 }]
    - name: app
      image: app
