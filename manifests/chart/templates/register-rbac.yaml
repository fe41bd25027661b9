{{- with .Values.register.url }}
{{- $scheme := splitList "://" . | first }}
{{- $namespace := $.Release.Namespace | quote }}
{{- $labels := include "podwire.labels" (list $ "register") -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: podwire-register
  namespace: {{ $namespace }}
  labels:
    {{- $labels | nindent 4 }}
  {{- with $.Values.register.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podwire-register
  labels:
    {{- $labels | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [namespaces, pods{{ if ne $scheme "consul" }}, services{{ end }}]
    verbs: [list, watch]
  {{- if not $.Values.register.clusterName }}
  # Its UID names the cluster.
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [kube-system]
    verbs: [get]
  {{- end }}
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
{{- if ne $scheme "consul" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: podwire-register
  namespace: {{ $namespace }}
  labels:
    {{- $labels | nindent 4 }}
rules:
  # The Lease is created by a server-side apply, which a name can narrow.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [podwire-register-{{ $scheme }}]
    verbs: [get, create, patch]
{{- end }}
{{- range $kind := eq $scheme "consul" | ternary (list "ClusterRole") (list "ClusterRole" "Role") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: podwire-register
  {{- if eq $kind "Role" }}
  namespace: {{ $namespace }}
  {{- end }}
  labels:
    {{- $labels | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: podwire-register
subjects:
  - kind: ServiceAccount
    name: podwire-register
    namespace: {{ $namespace }}
{{- end }}
{{- end }}
