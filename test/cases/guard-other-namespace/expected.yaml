decisions:
  - identity added default
  - service-links turned-off default
  - dns ndots-raised spec
  - dns searches-added default
  - service-description not-asked
warnings:
  - ndots-raised: podwire raises ndots to 3 for a short name; if it is one, write redis-0.redis.cache.svc.cluster.local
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
  spec:
    containers:
      - name: app
        image: example/app
        args:
          - --redis=redis-0.redis.cache:6379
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
    enableServiceLinks: false
    dnsConfig:
      options:
        - name: ndots
          value: "3"
      searches:
        - shop.svc.cluster.local
        - svc.cluster.local
        - cluster.local
