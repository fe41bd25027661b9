decisions:
  - identity not-asked annotation
  - service-links already-set spec
  - dns opted-out annotation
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
      podwire.io/ndots: "1"
      podwire.io/env: none
      podwire.io/dns: "false"
  spec:
    enableServiceLinks: false
    containers:
      - name: app
        image: app
