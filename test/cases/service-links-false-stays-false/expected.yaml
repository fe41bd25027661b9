decisions:
  - identity not-asked annotation
  - service-links already-set spec
  - dns opted-out annotation
  - service-description not-asked
warnings:
  - link-missing: service links are off, so REDIS_SERVICE_HOST is unset; use the DNS name redis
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
      podwire.io/service-links: "true"
      podwire.io/env: none
      podwire.io/dns: "false"
  spec:
    enableServiceLinks: false
    containers:
      - name: app
        image: app
        args:
          - $(REDIS_SERVICE_HOST)
