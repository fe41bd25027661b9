# A pod that uses a link variable keeps its links.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/env: "none"
    podwire.io/dns: "false"
spec:
  enableServiceLinks: true
  containers:
    - name: app
      image: app
      command: [sh, -c, "redis-cli -h ${REDIS_MASTER_SERVICE_HOST} -a secret"]
