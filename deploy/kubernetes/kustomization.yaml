# Needs the Secrets `owlery`, `owlery-signing` and `owlery-tls`: see docs/operating.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [api.yaml, workers.yaml, autoscaling.yaml, gateway.yaml, network.yaml]
# components: [apparmor] # Where the nodes restrict user namespaces, as Ubuntu 24.04 does.
images:
  - { name: owlery-api, newName: registry.example.org/owlery-api, newTag: 0.1.0 }
  - { name: owlery-worker, newName: registry.example.org/owlery-worker, newTag: 0.1.0 }
