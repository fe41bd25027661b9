apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - podwire.yaml
# No image is published. Name yours here, or in an overlay.
images:
  - name: podwire
    newName: podwire
