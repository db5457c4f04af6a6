{{- $monitor := .Values.serviceMonitor }}
{{- if $monitor.enabled }}
{{- /* The main Service leaves out the workers, which have most of the metrics. */}}
apiVersion: v1
kind: Service
metadata:
  {{- include "penstock.metadata" (list . "-metrics") | nindent 2 }}
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  selector:
    {{- include "penstock.selector" . | nindent 4 }}
  ports:
    - name: http
      port: {{ .Values.listen.port }}
      targetPort: http
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "penstock.name" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (dict) $monitor.labels (include "penstock.labels" . | fromYaml) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "penstock.selector" . | nindent 6 }}
      app.kubernetes.io/component: metrics
  endpoints:
    - port: http
      path: /actuator/prometheus
      interval: {{ $monitor.interval }}
      authorization:
        credentials:
          name: {{ quote $monitor.tokenSecret }}
          key: token
{{- end }}
