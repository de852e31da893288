# Nothing has a reason to connect to a worker.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: owlery-worker
spec:
  podSelector:
    matchLabels: { app: owlery, part: worker }
  policyTypes: [Ingress]
