# Annotations become variables after the container's own, as literal text; the author's win.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    service.podwire.io/80-name: "nginx"
    service.podwire.io/port: "80"
    service.podwire.io/tags: "nginx,eu-west-1"
    service.podwire.io/check.http: "/$(POD_IP)/$$"
    service.podwire.io/region: "theirs"
    service.podwire.io/80-ignore: ""
    podwire.io/env: "POD_IP"
    podwire.io/dns: "false"
spec:
  enableServiceLinks: false
  containers:
    - name: app
      image: app
      ports: [{ containerPort: 80 }]
      env:
        - { name: SERVICE_REGION, value: mine }
