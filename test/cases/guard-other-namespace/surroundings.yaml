kind: Namespace
metadata: { name: cache }
