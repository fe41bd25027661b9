# Containers, init containers and native sidecars get the variables before their own.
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
  initContainers:
    - name: migrate
      image: migrate
    - name: proxy
      image: proxy
      restartPolicy: Always
  containers:
    - name: app
      image: app
      env:
        - { name: ADVERTISE, value: "$(POD_IP):80" }
