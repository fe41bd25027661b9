# A namespace that has opted in, and a Deployment that describes itself for service discovery.
# Each pod gets POD_IP, NODE_IP, NODE_NAME, NAMESPACE, SERVICE_80_NAME, SERVICE_PORT and SERVICE_TAGS.
apiVersion: v1
kind: Namespace
metadata:
  name: podwire-example
  labels:
    podwire.io/inject: enabled
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: nginx
  namespace: podwire-example
spec:
  replicas: 1
  selector:
    matchLabels:
      app: nginx
  template:
    metadata:
      labels:
        app: nginx
      annotations:
        podwire.io/env: +NAMESPACE
        service.podwire.io/80-name: nginx
        service.podwire.io/port: "80"
        service.podwire.io/tags: nginx,eu-west-1
    spec:
      containers:
        - name: nginx
          image: nginx:1.28
          ports:
            - containerPort: 80
