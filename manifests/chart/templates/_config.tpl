{{/*
The checks of src/config that the values schema cannot make, since they depend on what a layer inherits. A file that
podwire refuses would keep new replicas from starting, so the upgrade must fail first.
*/}}
{{- define "podwire.checkConfig" -}}
{{- $config := .Values.config | default dict }}
{{- $builtIn := .Files.Get "variables.json" | fromJsonArray }}
{{- $bases := list (list $config) }}
{{- include "podwire.checkLayer" (list $builtIn "config" (list $config)) }}
{{- range $index, $block := $config.namespaces }}
{{- $path := printf "config.namespaces[%d]" $index }}
{{- if not (or .match .matchLabels) }}{{ fail (print $path " needs match or matchLabels") }}{{ end }}
{{- include "podwire.checkLayer" (list $builtIn $path (list $config .)) }}
{{- if or .variables (.nodeFacts).labels }}{{ $bases = append $bases (list $config .) }}{{ end }}
{{- end }}
{{- range $index, $block := $config.pods }}
{{- $path := printf "config.pods[%d]" $index }}
{{- if not (or .images .matchLabels) }}{{ fail (print $path " needs images or matchLabels") }}{{ end }}
{{- range $bases }}{{ include "podwire.checkLayer" (list $builtIn $path (append . $block)) }}{{ end }}
{{- end }}
{{- end }}

{{/* Takes (list BUILT_IN_NAMES PATH LAYERS), the weakest layer first. PATH is where the last one stands. */}}
{{- define "podwire.checkLayer" -}}
{{- $builtIn := index . 0 }}
{{- $path := index . 1 }}
{{- $layers := index . 2 }}
{{- $taken := "%s.%s.%s already has a meaning in podwire; choose another name" }}
{{- $facts := list }}
{{- $values := dict }}
{{- range $layers }}
{{- range $name, $_ := (.nodeFacts).labels }}
{{- if or (has (upper $name) (append $builtIn "NONE")) (hasPrefix "SERVICE_" (upper $name)) (hasKey $values (upper $name)) }}
{{- fail (printf $taken $path "nodeFacts.labels" $name) }}
{{- end }}
{{- $facts = append $facts (upper $name) }}
{{- end }}
{{- range $name, $definition := .variables }}
{{- if or (has $name $builtIn) (has $name $facts) (eq (upper $name) "NONE") }}
{{- fail (printf $taken $path "variables" $name) }}
{{- end }}
{{- $_ := set $values $name ($definition.value | default "") }}
{{- end }}
{{- end }}
{{- $known := concat $builtIn $facts (keys $values | sortAlpha) }}
{{- range (last $layers).env }}
{{- if not (has (regexReplaceAll "^[+-]" . "" | upper) (join " " $known | upper | splitList " ")) }}
{{- fail (printf "%s.env holds %s, which is not one of %s; define it under variables" $path . (join ", " $known)) }}
{{- end }}
{{- end }}
{{- include "podwire.checkCycles" (list $path $values) }}
{{- end }}

{{/* Takes (list PATH VALUES_BY_NAME). Removes each variable that refers to none of those left; only cycles remain. */}}
{{- define "podwire.checkCycles" -}}
{{- $left := dict }}
{{- range $name, $value := last . }}
{{- with regexFindAll `\$\$|\$\([\w.-]+\)` $value -1 }}{{ $_ := set $left $name . }}{{ end }}
{{- end }}
{{- range until (len $left) }}
{{- range $name, $references := $left }}
{{- $waits := false }}
{{- range $references }}{{ $waits = or $waits (hasKey $left (trimAll "$()" .)) }}{{ end }}
{{- if not $waits }}{{ $_ := unset $left $name }}{{ end }}
{{- end }}
{{- end }}
{{- if $left }}
{{- fail (printf "%s.variables has a cycle of references among %s" (first .) (keys $left | sortAlpha | join ", ")) }}
{{- end }}
{{- end }}
