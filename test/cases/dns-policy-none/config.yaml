dns: { qualifyNames: true }
