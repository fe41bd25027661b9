# The annotation's containers are skipped as well as the configuration's, and no guard reads them.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
  annotations:
    podwire.io/skip-containers: "Vault-Agent, added-later"
    podwire.io/env: "POD_IP"
    service.podwire.io/name: "web"
spec:
  containers:
    - name: istio-proxy
      image: istio-proxy
      args: [istiod.istio-system.svc]
    - name: vault-agent
      image: vault-agent
      args: ["$(VAULT_SERVICE_HOST)"]
    - name: app
      image: app
