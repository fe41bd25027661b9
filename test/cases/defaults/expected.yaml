decisions:
  - identity added default
  - service-links turned-off default
  - dns ndots-set default
  - dns searches-added default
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
  spec:
    enableServiceLinks: false
    dnsPolicy: ClusterFirst
    containers:
      - name: app
        image: app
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
    dnsConfig:
      options:
        - name: ndots
          value: "2"
      searches:
        - shop.svc.cluster.local
        - svc.cluster.local
        - cluster.local
