name: node-1
hostname: host-1
labels: { example.com/rack: r7, topology.kubernetes.io/zone: zone-a }
