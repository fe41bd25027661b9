# Such a list gets what the annotations ask for, and no more.
apiVersion: v1
kind: Pod
metadata:
  name: app
  namespace: shop
  annotations:
    podwire.io/dns-searches: "data.svc"
    podwire.io/env: "none"
spec:
  enableServiceLinks: false
  dnsConfig: { searches: [corp.example] }
  containers:
    - name: app
      image: app
