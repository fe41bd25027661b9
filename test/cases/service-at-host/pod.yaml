# Only a port with a hostPort can be registered at the node's address.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    service.podwire.io/80-name: "web"
    service.podwire.io/81-name: "admin"
    podwire.io/register-address: "host"
    podwire.io/weight: "0"
    podwire.io/env: "none"
    podwire.io/dns: "false"
spec:
  enableServiceLinks: false
  containers:
    - name: app
      image: app
      ports: [{ containerPort: 80, hostPort: 8080 }, { containerPort: 81 }]
