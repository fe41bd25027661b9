decisions:
  - identity added annotation
  - identity config-map-unread spec
  - service-links config-map-unread
  - dns config-map-unread
  - dns searches-added default
  - service-description not-asked
warnings:
  - config-map-missing: 'podwire keeps links and ndots: the ConfigMap "app" does not exist yet'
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
      podwire.io/env: +POD_UID
  spec:
    containers:
      - name: app
        image: example/app
        envFrom:
          - configMapRef:
              name: app
        env:
          - name: POD_IP
            valueFrom:
              fieldRef:
                fieldPath: status.podIP
          - name: NODE_IP
            valueFrom:
              fieldRef:
                fieldPath: status.hostIP
          - name: NODE_NAME
            valueFrom:
              fieldRef:
                fieldPath: spec.nodeName
          - name: POD_UID
            valueFrom:
              fieldRef:
                fieldPath: metadata.uid
    dnsConfig:
      searches:
        - shop.svc.cluster.local
        - svc.cluster.local
        - cluster.local
