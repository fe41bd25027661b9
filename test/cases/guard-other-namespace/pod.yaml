# A name that ends in another namespace.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-5d8f-
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: app-5d8f, controller: true }]
spec:
  containers:
    - name: app
      image: example/app
      args: ["--redis=redis-0.redis.cache:6379"]
