{{- if .Values.podDisruptionBudget.enabled }}
{{- range $component, $_ := include "penstock.replicas" . | fromYaml }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "penstock.metadata" (list $ (print "-" $component)) | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "penstock.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $component }}
{{- end }}
{{- end }}
