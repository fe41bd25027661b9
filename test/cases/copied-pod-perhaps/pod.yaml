# Nothing shows that this is a copy, so the domain may be the author's.
apiVersion: v1
kind: Pod
metadata:
  name: app
spec:
  containers:
    - name: app
      image: example/app
  enableServiceLinks: false
  dnsConfig:
    options: [{ name: ndots, value: "2" }]
    searches: [prod.svc.cluster.local, svc.cluster.local, cluster.local]
