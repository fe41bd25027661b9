{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "podwire.metadata" (list . "podwire") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "podwire.selector" (list . "webhook") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    {{- range list (list .Values.port .Values.networkPolicy.webhookFrom) (list .Values.opsPort .Values.networkPolicy.opsFrom) }}
    - ports:
        - protocol: TCP
          port: {{ first . }}
      {{- with last . }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
{{- end }}
