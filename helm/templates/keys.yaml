{{- if not .Values.existingSecret }}
{{- $stored := (lookup "v1" "Secret" .Release.Namespace (include "penstock.keySecret" .)).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "penstock.metadata" (list . "-keys") | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
{{- /* A tool that renders without asking the cluster generates a new key each time. It must not replace this one. */}}
immutable: true
data:
  PENSTOCK_SECRET_KEY: {{ $stored.PENSTOCK_SECRET_KEY | default (randAlphaNum 48 | b64enc) | quote }}
  PENSTOCK_ADMIN_PASSWORD: {{ $stored.PENSTOCK_ADMIN_PASSWORD | default (randAlphaNum 24 | b64enc) | quote }}
{{- end }}
