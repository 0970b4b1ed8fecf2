apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: spillway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: spillway }
