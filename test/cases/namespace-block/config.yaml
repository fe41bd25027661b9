env: [POD_IP]
dns: { ndots: 1, options: [edns0], searches: [corp.example], clusterSuffixes: false }
namespaces:
  - match: legacy-*
    mode: observe
  - match: sh*
    serviceLinks: true
    dns: { ndots: 4, searches: [shop.example] }
  - match: shop
    env: [POD_NAME]
