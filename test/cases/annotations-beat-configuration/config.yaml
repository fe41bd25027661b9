serviceLinks: true
dns: { ndots: 1, options: [timeout:5, rotate], clusterSuffixes: false }
