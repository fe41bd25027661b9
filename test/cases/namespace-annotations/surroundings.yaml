kind: Namespace
metadata:
  name: shop
  annotations:
    podwire.io/env: +NAMESPACE
    podwire.io/ndots: "1"
    podwire.io/dns-options: "timeout:2"
    podwire.io/service-links: "true"
