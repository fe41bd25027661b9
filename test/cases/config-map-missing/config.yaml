env: [+NAMESPACE]
