# The way in, through the Gateway API. Set the class to your controller's (`kubectl get gatewayclass`), and the three
# host names to yours.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: owlery
spec:
  gatewayClassName: your-gateway-class
  listeners:
    - { name: http, protocol: HTTP, port: 80, hostname: owlery.example.org }
    - name: https
      protocol: HTTPS
      port: 443
      hostname: owlery.example.org
      tls: { mode: Terminate, certificateRefs: [{ name: owlery-tls }] }
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: owlery
spec:
  parentRefs: [{ name: owlery, sectionName: https }]
  hostnames: [owlery.example.org]
  rules:
    # Only what users need. /metrics and /readyz stay inside the cluster.
    - matches:
        - path: { type: Exact, value: / }
        - path: { type: PathPrefix, value: /api }
        - path: { type: PathPrefix, value: /assets }
        - path: { type: PathPrefix, value: /docs }
        - path: { type: Exact, value: /healthz }
        - path: { type: Exact, value: /openapi.json }
      backendRefs: [{ name: owlery-api, port: 80 }]
      # No limit. A controller's own, such as Envoy's 15 s, would cut event streams and `?wait=`.
      timeouts: { request: 0s }
      filters:
        - type: ResponseHeaderModifier
          responseHeaderModifier: { set: [{ name: Strict-Transport-Security, value: max-age=31536000 }] }
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: owlery-to-https
spec:
  parentRefs: [{ name: owlery, sectionName: http }]
  rules:
    - filters: [{ type: RequestRedirect, requestRedirect: { scheme: https, statusCode: 301 } }]
