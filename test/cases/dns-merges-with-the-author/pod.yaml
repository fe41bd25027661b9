# The author's ndots, options and search domains stay, and are not repeated.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/ndots: "1"
    podwire.io/dns-options: "timeout:2, edns0"
    podwire.io/dns-searches: "corp.example"
    podwire.io/env: "none"
spec:
  enableServiceLinks: false
  dnsConfig:
    nameservers: [192.0.2.53]
    options: [{ name: ndots, value: "4" }, { name: timeout, value: "9" }]
    searches: [corp.example., svc.cluster.local]
  containers:
    - name: app
      image: app
