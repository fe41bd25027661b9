decisions:
  - identity not-asked annotation
  - service-links already-set spec
  - dns ndots-set default
  - dns searches-added annotation
  - dns bare-pod spec
  - service-description not-asked
warnings:
  - bare-pod-changed: podwire changes dnsConfig.searches as annotated, so the next kubectl apply of this Pod will fail
pod:
  apiVersion: v1
  kind: Pod
  metadata:
    name: app
    namespace: shop
    annotations:
      podwire.io/dns-searches: data.svc
      podwire.io/env: none
  spec:
    enableServiceLinks: false
    dnsConfig:
      searches:
        - corp.example
        - data.svc.cluster.local
      options:
        - name: ndots
          value: "2"
    containers:
      - name: app
        image: app
