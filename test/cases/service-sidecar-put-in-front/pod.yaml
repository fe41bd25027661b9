# A sidecar that another webhook put first gets no second copy.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    service.podwire.io/80-name: "web"
    service.podwire.io/tags: "a"
    podwire.io/env: "none"
    podwire.io/dns: "false"
spec:
  enableServiceLinks: false
  containers:
    - name: sidecar
      image: sidecar
      ports: [{ containerPort: 80 }]
    - name: web
      image: web
      ports: [{ containerPort: 80 }]
      env:
        - { name: SERVICE_80_NAME, value: web }
        - { name: SERVICE_TAGS, value: a }
