decisions:
  - identity added configuration
  - identity reference-unmet spec
  - service-links turned-off default
  - dns ndots-set default
  - dns searches-added default
  - service-description not-asked
warnings:
  - reference-order: 'podwire leaves TOPIC out of "app": define TEAM before its first use'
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
        env:
          - name: POD_NAME
            valueFrom:
              fieldRef:
                fieldPath: metadata.name
          - name: EARLY
            value: $(TOPIC)
          - name: TEAM
            value: till
          - name: LOG
            value: /logs/$(TEAM)/$(POD_NAME)
          - name: LATE
            value: $(LOG)
    enableServiceLinks: false
    dnsConfig:
      options:
        - name: ndots
          value: "2"
      searches:
        - shop.svc.cluster.local
        - svc.cluster.local
        - cluster.local
