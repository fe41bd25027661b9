# A variable that an exec probe names is left out of that container alone.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/env: "+CLUSTER_DOMAIN"
    podwire.io/dns: "false"
spec:
  enableServiceLinks: false
  containers:
    - name: app
      image: app
      readinessProbe:
        exec: { command: [ping, "$(POD_IP)", "$$(NODE_IP)", $NODE_NAME, "$(CLUSTER_DOMAIN)"] }
      lifecycle:
        preStop:
          exec: { command: [echo, "$(NODE_NAME)"] }
    - name: other
      image: other
