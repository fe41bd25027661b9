# LOG goes after the author's TEAM. TOPIC would have to stand both after TEAM and before EARLY.
apiVersion: v1
kind: Pod
metadata:
  generateName: app-5d8f-
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: app-5d8f, controller: true }]
spec:
  containers:
    - name: app
      image: example/app
      env:
        - { name: EARLY, value: $(TOPIC) }
        - { name: TEAM, value: till }
        - { name: LATE, value: $(LOG) }
