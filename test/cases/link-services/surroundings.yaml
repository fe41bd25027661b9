kind: Service
metadata: { name: hub }
spec:
  clusterIP: 10.96.0.7
  ports: [{ name: web-api, port: 8081 }]
