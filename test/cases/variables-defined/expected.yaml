decisions:
  - identity added configuration
  - identity source-missing spec
  - service-links turned-off default
  - dns ndots-set default
  - dns searches-added default
  - service-description not-asked
warnings: []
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
    labels:
      app: till
  spec:
    containers:
      - name: app
        image: example/app
        resources:
          limits:
            cpu: 500m
        env:
          - name: http_proxy
            value: http://proxy.example:3128
          - name: NODE_IP
            valueFrom:
              fieldRef:
                fieldPath: status.hostIP
          - name: OTLP
            value: http://$(NODE_IP):4317
          - name: APP
            valueFrom:
              fieldRef:
                fieldPath: metadata.labels['app']
          - name: GOMAXPROCS
            valueFrom:
              resourceFieldRef:
                resource: limits.cpu
                divisor: "1"
          - name: REGION
            valueFrom:
              configMapKeyRef:
                name: site
                key: region
                optional: true
          - name: API_KEY
            valueFrom:
              secretKeyRef:
                name: agent
                key: key
                optional: true
    enableServiceLinks: false
    dnsConfig:
      options:
        - name: ndots
          value: "2"
      searches:
        - shop.svc.cluster.local
        - svc.cluster.local
        - cluster.local
