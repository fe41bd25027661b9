decisions:
  - pod opted-out
warnings: []
pod:
  apiVersion: v1
  kind: Pod
  metadata:
    generateName: app-
    namespace: shop
    ownerReferences:
      - kind: ReplicaSet
        name: app
        controller: true
    annotations:
      podwire.io/inject: " No "
      podwire.io/ndots: two
  spec:
    containers:
      - name: app
        image: app
