# The annotation stands for the domain, and asks for its three search domains.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/cluster-domain: "corp.internal"
    podwire.io/dns-searches: "data.svc"
    podwire.io/env: "CLUSTER_DOMAIN"
spec:
  enableServiceLinks: false
  dnsPolicy: None
  dnsConfig: { nameservers: [192.0.2.53] }
  containers:
    - name: app
      image: app
