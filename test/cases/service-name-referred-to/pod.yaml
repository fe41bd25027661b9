# SERVICE_NAME comes before the variable that refers to it.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-5d8f-
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: app-5d8f, controller: true }]
  annotations:
    service.podwire.io/name: till
    service.podwire.io/tags: web
spec:
  containers:
    - name: app
      image: example/app
      env:
        - { name: STATS_URL, value: "udp://$(NODE_IP):8125" }
        - { name: QUEUE, value: "$(SERVICE_NAME)-staging" }
      ports: [{ containerPort: 8080 }]
