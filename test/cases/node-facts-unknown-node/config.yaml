nodeFacts: { enabled: true, labels: { NODE_RACK: example.com/rack } }
