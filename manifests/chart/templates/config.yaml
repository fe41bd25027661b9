{{- /* What the values schema cannot see: which names `env` may hold depends on `nodeFacts.labels`. */}}
{{- $config := .Values.config | default dict }}
{{- $builtIn := .Files.Get "variables.json" | fromJsonArray }}
{{- range prepend ($config.namespaces | default list) $config }}
{{- $known := $builtIn }}
{{- range keys (($config.nodeFacts).labels | default dict) ((.nodeFacts).labels | default dict) }}
{{- if or (has (upper .) (append $builtIn "NONE")) (hasPrefix "SERVICE_" (upper .)) }}
{{- fail (printf "config: nodeFacts.labels.%s already has a meaning in podwire; choose another name" .) }}
{{- end }}
{{- $known = append $known (upper .) }}
{{- end }}
{{- range .env }}
{{- if not (has (upper .) $known) }}
{{- fail (printf "config: env holds %s, which is not one of %s" . (join ", " $known)) }}
{{- end }}
{{- end }}
{{- end -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "podwire.metadata" (list . "podwire") | nindent 2 }}
data:
  config.yaml: |
    {{- toYaml $config | nindent 4 }}
