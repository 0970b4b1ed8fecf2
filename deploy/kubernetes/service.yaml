apiVersion: v1
kind: Service
metadata:
  name: spillway
  labels: { app.kubernetes.io/name: spillway }
spec:
  selector: { app.kubernetes.io/name: spillway }
  ports:
    - { name: http, port: 7480, targetPort: http }
