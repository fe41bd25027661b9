# A plain pod gets three variables, no links and a lower ndots.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
spec:
  enableServiceLinks: true
  dnsPolicy: ClusterFirst
  containers:
    - name: app
      image: app
