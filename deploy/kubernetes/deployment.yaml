apiVersion: apps/v1
kind: Deployment
metadata:
  name: spillway
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: spillway }
  template:
    metadata:
      labels: { app.kubernetes.io/name: spillway }
    spec:
      automountServiceAccountToken: false
      # Otherwise the Service would set SPILLWAY_PORT to a tcp:// address.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: spillway }
      containers:
        - name: spillway
          image: registry.example.com/spillway:0.1.0
          ports:
            - { name: http, containerPort: 7480 }
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: { name: spillway, key: DATABASE_URL }
            - name: REDIS_URL
              valueFrom:
                secretKeyRef: { name: spillway, key: REDIS_URL }
            - name: SPILLWAY_PUBLIC_URL
              value: https://spillway.example.com
            # Replace with the addresses of your ingress controller's pods.
            - name: SPILLWAY_TRUSTED_PROXIES
              value: 192.0.2.0/24
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          # Not /readyz: a Postgres outage fails that on every pod, and no instance could reconnect.
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          # A backup or a restore through the API passes through here.
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tmp, emptyDir: {} }
