dns: { clusterSuffixes: false }
