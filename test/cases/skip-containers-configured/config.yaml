skipContainers: [app]
env: [POD_IP]
