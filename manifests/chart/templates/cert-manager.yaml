{{- if eq .Values.certificates.mode "cert-manager" }}
{{- if not .Values.certificates.issuerRef }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "podwire.metadata" (list . "podwire-self-signed") | nindent 2 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "podwire.metadata" (list . "podwire-ca") | nindent 2 }}
spec:
  isCA: true
  commonName: podwire CA
  secretName: podwire-ca
  duration: 87600h0m0s
  privateKey:
    algorithm: ECDSA
    size: 256
    # cert-manager replaces caBundle in one step. With the same key, what the old CA signed stays trusted.
    rotationPolicy: Never
  issuerRef:
    group: cert-manager.io
    kind: Issuer
    name: podwire-self-signed
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "podwire.metadata" (list . "podwire-ca") | nindent 2 }}
spec:
  ca:
    secretName: podwire-ca
{{- end }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "podwire.metadata" (list . "podwire") | nindent 2 }}
spec:
  secretName: podwire-tls
  dnsNames:
    - podwire.{{ .Release.Namespace }}.svc
  usages: [digital signature, server auth]
  privateKey:
    algorithm: ECDSA
    size: 256
    rotationPolicy: Always
  issuerRef:
    {{- .Values.certificates.issuerRef | default (dict "group" "cert-manager.io" "kind" "Issuer" "name" "podwire-ca") | toYaml | nindent 4 }}
{{- end }}
