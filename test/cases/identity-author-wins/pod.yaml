# An author's variable is not changed, moved or repeated.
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
    - name: app
      image: app
      env:
        - { name: A, value: a }
        - { name: NODE_IP, value: 192.0.2.1 }
