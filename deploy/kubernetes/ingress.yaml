# The controller must pass WebSockets through, and request bodies of 2 MB. It needs no sticky sessions.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: spillway
spec:
  tls:
    - hosts: [spillway.example.com]
      secretName: spillway-tls
  rules:
    - host: spillway.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: spillway, port: { name: http } }
