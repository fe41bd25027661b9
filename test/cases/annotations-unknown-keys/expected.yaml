decisions:
  - identity not-asked annotation
  - service-links already-set spec
  - dns opted-out annotation
  - service-description not-asked
warnings:
  - unknown-annotation: Podwire.io/env is not a podwire annotation; did you mean podwire.io/env?
  - unknown-annotation: podwire.io/ndot is not a podwire annotation; did you mean podwire.io/ndots?
  - unknown-annotation: services.podwire.io/name is not a podwire annotation; did you mean service.podwire.io/name?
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
      podwire.io/ndot: "1"
      services.podwire.io/name: web
      Podwire.io/env: none
      notpodwire.io/env: x
      podwire.io/env: none
      podwire.io/dns: "false"
  spec:
    enableServiceLinks: false
    containers:
      - name: app
        image: app
