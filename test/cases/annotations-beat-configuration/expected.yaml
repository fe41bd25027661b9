decisions:
  - identity added annotation
  - service-links turned-off annotation
  - dns ndots-set annotation
  - dns options-added annotation
  - dns options-added configuration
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
      podwire.io/ndots: "3"
      podwire.io/service-links: off
      podwire.io/env: pod_name
      podwire.io/dns-options: timeout:1
  spec:
    containers:
      - name: app
        image: app
        env:
          - name: POD_NAME
            valueFrom:
              fieldRef:
                fieldPath: metadata.name
    enableServiceLinks: false
    dnsConfig:
      options:
        - name: ndots
          value: "3"
        - name: timeout
          value: "1"
        - name: rotate
