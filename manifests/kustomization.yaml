apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - podwire.yaml
# No image is published. Name yours here, or in an overlay.
images:
  - name: podwire
    newName: podwire
# The configuration: see docs/configuration.md. An edit of the live ConfigMap is lost at the next apply.
patches:
  - patch: |
      apiVersion: v1
      kind: ConfigMap
      metadata: { name: podwire, namespace: podwire }
      data:
        config.yaml: |
          mode: apply
