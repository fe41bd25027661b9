kind: Secret
metadata: { name: db }
stringData: { dsn: "postgres://db-primary.shop.svc:5432/chat" }
