apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: owlery
  # What deploy/nginx.conf sets, for an nginx controller.
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: 26m
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3700"
spec:
  tls: [{ hosts: [owlery.example.org], secretName: owlery-tls }]
  rules:
    - host: owlery.example.org
      http:
        # Only what users need. /metrics and /readyz stay inside the cluster.
        paths:
          - { path: /, pathType: Exact, backend: &api { service: { name: owlery-api, port: { name: http } } } }
          - { path: /api, pathType: Prefix, backend: *api }
          - { path: /assets, pathType: Prefix, backend: *api }
          - { path: /docs, pathType: Prefix, backend: *api }
          - { path: /healthz, pathType: Exact, backend: *api }
          # Some controllers refuse a dot in a path of any other type.
          - { path: /openapi.json, pathType: ImplementationSpecific, backend: *api }
---
# Nothing has a reason to connect to a worker.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: owlery-worker
spec:
  podSelector:
    matchLabels: { app: owlery, part: worker }
  policyTypes: [Ingress]
