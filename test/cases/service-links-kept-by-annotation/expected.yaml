decisions:
  - identity not-asked annotation
  - service-links opted-out annotation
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
      podwire.io/service-links: Yes
      podwire.io/env: none
      podwire.io/dns: "false"
  spec:
    enableServiceLinks: true
    containers:
      - name: app
        image: app
