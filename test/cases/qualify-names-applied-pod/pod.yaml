# The configuration alone rewrites nothing in a Pod that will be applied again.
apiVersion: v1
kind: Pod
metadata:
  name: app
  namespace: shop
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: "{}"
    podwire.io/env: "none"
spec:
  enableServiceLinks: false
  containers:
    - name: app
      image: app
      args: [db.data.svc]
