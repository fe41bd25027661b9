kind: ConfigMap
metadata: { name: app }
data:
  config.yaml: |
    targets: ["tcp://mqtt.data.svc:1883"]
  config.py: |
    router_port = int(os.environ["ROUTER_API_SERVICE_PORT"])
