decisions:
  - identity not-asked annotation
  - service-links already-set spec
  - dns ndots-raised spec
  - dns searches-added default
  - service-description not-asked
warnings:
  - ndots-raised: podwire raises ndots to 3 for a short name; write db.data.svc.cluster.local
pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: app
    namespace: shop
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: "{}"
      podwire.io/env: none
  spec:
    enableServiceLinks: false
    containers:
      - name: app
        image: app
        args:
          - db.data.svc
    dnsConfig:
      options:
        - name: ndots
          value: "3"
      searches:
        - shop.svc.cluster.local
        - svc.cluster.local
        - cluster.local
