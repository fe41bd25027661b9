{{- $on := list "enabled" "true" }}
{{- $off := list "disabled" "false" }}
{{- /* Selectors cannot say "or", so /mutate has two entries. No pod matches both. */}}
{{- $entries := list
  (dict "name" "namespace" "namespaces" (list . "In" $on) "operator" "NotIn" "values" $off)
  (dict "name" "pod" "namespaces" (list . "NotIn" (concat $on $off)) "operator" "In" "values" $on) -}}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "podwire.webhookMetadata" . | nindent 2 }}
webhooks:
  {{- range $entries }}
  - name: {{ .name }}.mutate.podwire.io
    {{- include "podwire.webhook" (list $ "/mutate") | nindent 4 }}
    failurePolicy: {{ $.Values.failurePolicy }}
    timeoutSeconds: {{ $.Values.timeoutSeconds }}
    reinvocationPolicy: IfNeeded
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        operations: [CREATE]
        scope: Namespaced
    {{- include "podwire.namespaceSelector" .namespaces | nindent 4 }}
    objectSelector:
      matchExpressions:
        - key: podwire.io/inject
          operator: {{ .operator }}
          values: {{ toJson .values }}
  {{- end }}
  {{- if include "podwire.nodeFacts" . }}
  - name: bind.podwire.io
    {{- include "podwire.webhook" (list . "/bind") | nindent 4 }}
    failurePolicy: {{ .Values.bind.failurePolicy }}
    timeoutSeconds: {{ .Values.timeoutSeconds }}
    reinvocationPolicy: Never
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods/binding]
        operations: [CREATE]
        scope: Namespaced
    {{- include "podwire.namespaceSelector" (list . "In" $on) | nindent 4 }}
  {{- end }}
{{- if .Values.check.enabled }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  {{- include "podwire.webhookMetadata" . | nindent 2 }}
webhooks:
  - name: check.podwire.io
    {{- include "podwire.webhook" (list . "/check") | nindent 4 }}
    failurePolicy: Ignore
    timeoutSeconds: {{ min 2 .Values.timeoutSeconds }}
    rules:
      {{- range $group, $resources := dict
        "" (list "podtemplates" "replicationcontrollers")
        "apps" (list "daemonsets" "deployments" "replicasets" "statefulsets")
        "batch" (list "cronjobs" "jobs") }}
      - apiGroups: [{{ quote $group }}]
        apiVersions: [v1]
        resources: {{ toJson $resources }}
        operations: [CREATE, UPDATE]
        scope: Namespaced
      {{- end }}
    {{- include "podwire.namespaceSelector" (list . "In" $on) | nindent 4 }}
    matchConditions:
      # Nobody reads the warnings that a controller gets.
      - name: not-made-by-a-controller
        expression: >-
          !has(object.metadata.ownerReferences) ||
          !object.metadata.ownerReferences.exists(owner, has(owner.controller) && owner.controller)
{{- end }}
