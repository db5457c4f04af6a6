{{- include "penstock.refusals" . -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "penstock.metadata" (list . "") | nindent 2 }}
  annotations:
    penstock.dev/places: {{ include "penstock.places" . | quote }}
data:
  {{- include "penstock.settings" . | nindent 2 }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "penstock.metadata" (list . "-settings") | nindent 2 }}
data:
  {{- range $name, $value := include "penstock.secretSettings" . | fromYaml }}
  {{ $name | quote }}: {{ b64enc $value | quote }}
  {{- else }} {}
  {{- end }}
