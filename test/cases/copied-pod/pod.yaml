# A wired Pod from prod, restored here, must not find the Services of prod.
apiVersion: v1
kind: Pod
metadata:
  name: app
  labels: { velero.io/restore-name: nightly }
spec:
  containers:
    - name: app
      image: example/app
  enableServiceLinks: false
  dnsConfig:
    options: [{ name: ndots, value: "2" }]
    searches: [prod.svc.cluster.local, svc.cluster.local, cluster.local]
