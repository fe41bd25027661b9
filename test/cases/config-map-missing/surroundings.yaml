kind: ConfigMap
metadata: { name: app }
unread: missing
