# For the Prometheus Operator. It scrapes every replica, since each counts only its own instances.
# The secret holds a viewer token:
#   kubectl create secret generic spillway-metrics --from-literal=token=…
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: spillway
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: spillway }
  endpoints:
    - port: http
      path: /metrics
      interval: 15s
      # Otherwise the operator's own `service` label, which is always "spillway", replaces ours.
      honorLabels: true
      authorization:
        credentials: { name: spillway-metrics, key: token }
