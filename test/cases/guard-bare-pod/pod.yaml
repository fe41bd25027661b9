# A list that the author of a Pod filled is left as written; the other is filled.
apiVersion: v1
kind: Pod
metadata:
  name: app
  namespace: shop
  annotations:
    podwire.io/env: "none"
spec:
  enableServiceLinks: false
  dnsConfig: { options: [{ name: edns0 }] }
  containers:
    - name: app
      image: app
