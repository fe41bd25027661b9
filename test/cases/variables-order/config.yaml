variables:
  LOG: { value: /logs/$(TEAM)/$(POD_NAME) }
  TOPIC: { value: events-$(TEAM) }
env: [LOG, TOPIC]
