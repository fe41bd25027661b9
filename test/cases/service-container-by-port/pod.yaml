# The port annotation picks the container that declares it.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    service.podwire.io/name: "web"
    service.podwire.io/port: "80"
    kubectl.kubernetes.io/default-container: "logger"
    podwire.io/env: "none"
    podwire.io/dns: "false"
spec:
  enableServiceLinks: false
  containers:
    - name: logger
      image: logger
    - name: web
      image: web
      ports: [{ containerPort: 80 }]
