# In observe mode a pod is warned and left as it is.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-
  namespace: shop
  ownerReferences: [{ kind: ReplicaSet, name: app, controller: true }]
spec:
  containers:
    - name: app
      image: app
      args: [db-0.db.shop.svc]
