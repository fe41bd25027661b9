kind: ConfigMap
metadata: { name: app }
data: { NODE_NAME: ledger-primary, NODE_IP: 0.0.0.0, LINEAGE_SERVICE_HOST: lineage.ml }
