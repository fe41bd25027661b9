pods:
  - matchLabels: { app: search }
    env: []
  - images: ["*/legacy/*"]
    serviceLinks: true
    dns: { enabled: false }
    env: [-NODE_NAME]
