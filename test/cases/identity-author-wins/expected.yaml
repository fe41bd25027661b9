decisions:
  - identity added default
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
      podwire.io/dns: "false"
  spec:
    enableServiceLinks: false
    containers:
      - name: app
        image: app
        env:
          - name: POD_IP
            valueFrom:
              fieldRef:
                fieldPath: status.podIP
          - name: NODE_NAME
            valueFrom:
              fieldRef:
                fieldPath: spec.nodeName
          - name: A
            value: a
          - name: NODE_IP
            value: 192.0.2.1
