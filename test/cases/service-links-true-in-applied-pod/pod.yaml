# A true that the author of a Pod wrote is turned off, with a warning.
apiVersion: v1
kind: Pod
metadata:
  name: app
  namespace: shop
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: "{\"spec\":{\"enableServiceLinks\":true}}"
    podwire.io/env: "none"
    podwire.io/dns: "false"
spec:
  enableServiceLinks: true
  containers:
    - name: app
      image: app
