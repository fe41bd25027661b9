kind: Service
metadata: { name: hub }
spec:
  clusterIP: 10.96.0.7
  ports: [{ name: web-api, port: 8081 }]
---
kind: Service
metadata: { name: db }
unread: missing
