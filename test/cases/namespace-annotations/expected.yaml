decisions:
  - identity added annotation
  - service-links opted-out namespace-annotation
  - dns ndots-raised spec
  - dns options-added annotation
  - dns options-added namespace-annotation
  - dns options-added configuration
  - dns searches-added default
  - service-description not-asked
warnings:
  - ndots-raised: podwire raises ndots to 3 for a short name; write db.data.svc.cluster.local
pod:
  apiVersion: v1
  kind: Pod
  metadata:
    generateName: app-5d8f-
    ownerReferences:
      - apiVersion: apps/v1
        kind: ReplicaSet
        name: app-5d8f
        controller: true
    annotations:
      podwire.io/env: -POD_IP
      podwire.io/dns-options: rotate
  spec:
    containers:
      - name: app
        image: example/app
        args:
          - db.data.svc
        env:
          - name: NODE_IP
            valueFrom:
              fieldRef:
                fieldPath: status.hostIP
          - name: NODE_NAME
            valueFrom:
              fieldRef:
                fieldPath: spec.nodeName
          - name: NAMESPACE
            valueFrom:
              fieldRef:
                fieldPath: metadata.namespace
    dnsConfig:
      options:
        - name: ndots
          value: "3"
        - name: rotate
        - name: timeout
          value: "2"
        - name: edns0
      searches:
        - shop.svc.cluster.local
        - svc.cluster.local
        - cluster.local
