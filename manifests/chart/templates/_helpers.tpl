{{/* Names are fixed: a second podwire in one cluster would wire the same pods. */}}

{{/* Takes (list $ COMPONENT). */}}
{{- define "podwire.selector" -}}
app.kubernetes.io/name: podwire
app.kubernetes.io/component: {{ index . 1 }}
{{- end }}

{{/* Takes (list $ COMPONENT). */}}
{{- define "podwire.labels" -}}
{{ include "podwire.selector" . }}
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
{{- end }}

{{/* The metadata of a namespaced object of the webhook. Takes (list $ NAME). */}}
{{- define "podwire.metadata" -}}
name: {{ index . 1 }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "podwire.labels" (list (first .) "webhook") | nindent 2 }}
{{- end }}

{{- define "podwire.image" -}}
{{- /* A values file has already turned 1.10 into 1.1, and 0123 into 83. --set keeps the digits. */}}
{{- if kindIs "float64" .Values.image.tag }}
{{- fail "image.tag was read as a number: put it in quotes" }}
{{- end }}
{{- printf "%s:%v" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
{{- end }}

{{- define "podwire.containerSecurityContext" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities:
  drop: [ALL]
{{- end }}

{{/* NODE_OPTIONS for a container's `resources`. The rest of the limit is for Node.js itself and for buffers.
Node.js 24 would let its young generation take several times the 16 MiB of Node.js 20. */}}
{{- define "podwire.nodeOptions" -}}
{{- with dig "limits" "memory" "" (. | default dict) }}
{{- $units := dict "" 1 "k" 1e3 "M" 1e6 "G" 1e9 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "T" 1e12 "Ti" 1099511627776 }}
{{- $unit := regexFind "[A-Za-z]*$" (toString .) }}
{{- $mebibytes := divf (mulf (trimSuffix $unit (toString .)) (get $units $unit)) 1048576 }}
{{- if lt $mebibytes 128.0 }}
{{- fail (printf "a memory limit of %v is too low for podwire: give at least 128Mi" .) }}
{{- end -}}
--max-old-space-size={{ mulf $mebibytes 0.5 | int }} --max-semi-space-size=16
{{- end }}
{{- end }}

{{/* Not empty when node facts are on for any namespace. */}}
{{- define "podwire.nodeFacts" -}}
{{- $config := .Values.config | default dict }}
{{- range prepend ($config.namespaces | default list) $config }}
{{- if (.nodeFacts).enabled }}true{{ end }}
{{- end }}
{{- end }}

{{/* Not empty when podwire manages its own certificates. */}}
{{- define "podwire.selfManaged" -}}
{{- if eq .Values.certificates.mode "self-managed" }}true{{ end }}
{{- end }}

{{/* The metadata of a webhook configuration. */}}
{{- define "podwire.webhookMetadata" -}}
name: {{ .Values.webhookConfigurationName | quote }}
labels:
  {{- include "podwire.labels" (list . "webhook") | nindent 2 }}
{{- if eq .Values.certificates.mode "cert-manager" }}
annotations:
  cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/podwire
{{- end }}
{{- end }}

{{/*
What every webhook entry has. Takes (list $ PATH). caBundle is left out when podwire or cert-manager manages it,
because each sync would overwrite the real one.
*/}}
{{- define "podwire.webhook" -}}
{{- $root := first . -}}
admissionReviewVersions: [v1]
sideEffects: None
matchPolicy: Equivalent
clientConfig:
  service:
    name: podwire
    namespace: {{ $root.Release.Namespace | quote }}
    path: {{ index . 1 }}
    port: 443
  {{- if eq $root.Values.certificates.mode "files" }}
  caBundle: {{ $root.Values.certificates.caBundle | required "certificates.mode=files needs certificates.caBundle: the CA's certificate, in PEM" | b64enc }}
  {{- end }}
{{- end }}

{{/*
Takes (list $ OPERATOR VALUES) for the label podwire.io/inject. A webhook that selected its own pods could not come back
after an outage.
*/}}
{{- define "podwire.namespaceSelector" -}}
{{- $root := first . -}}
namespaceSelector:
  matchExpressions:
    - key: podwire.io/inject
      operator: {{ index . 1 }}
      values: {{ index . 2 | toJson }}
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values: {{ concat (list "kube-system" $root.Release.Namespace) ($root.Values.excludeNamespaces | default list) | uniq | toJson }}
{{- end }}
