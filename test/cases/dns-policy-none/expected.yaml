decisions:
  - identity not-asked annotation
  - service-links already-set spec
  - dns not-cluster-dns spec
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
    dnsPolicy: None
    dnsConfig:
      nameservers:
        - 192.0.2.53
    containers:
      - name: app
        image: app
        args:
          - db-0.db.shop.svc
