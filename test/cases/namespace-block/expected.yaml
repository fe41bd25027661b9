decisions:
  - identity added configuration
  - service-links opted-out namespace
  - dns ndots-set namespace
  - dns options-added configuration
  - dns searches-added namespace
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
    containers:
      - name: app
        image: app
        env:
          - name: POD_IP
            valueFrom:
              fieldRef:
                fieldPath: status.podIP
    dnsConfig:
      options:
        - name: ndots
          value: "4"
        - name: edns0
      searches:
        - shop.example
