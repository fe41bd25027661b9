decisions:
  - identity not-asked annotation
  - service-links already-set spec
  - dns windows spec
  - service-description not-asked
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
      podwire.io/env: none
  spec:
    enableServiceLinks: false
    nodeSelector:
      kubernetes.io/os: windows
    containers:
      - name: app
        image: app
