dns: { options: [edns0] }
