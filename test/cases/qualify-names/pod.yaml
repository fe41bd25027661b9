# Names in env, command and args get the domain, and ndots stays low.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/qualify-names: "true"
    podwire.io/env: "POD_NAME"
    service.podwire.io/upstream: "h.i.svc"
spec:
  enableServiceLinks: false
  containers:
    - name: app
      image: app
      env:
        - { name: HOST, value: db.data.svc }
        - { name: URLS, value: "http://A.b.SVC:1/c.svc,$(HOST),d.e.svc.cluster.local" }
      command: [run, "$(POD_NAME).$(HOST)"]
      args: [--no-proxy=.svc, --to=f.g.svc]
