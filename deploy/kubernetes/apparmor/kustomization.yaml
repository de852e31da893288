# For nodes that restrict user namespaces, such as Ubuntu 24.04's. Each node must have loaded deploy/apparmor/owlery.
# It is optional because a node without AppArmor refuses a pod that names a profile.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: { kind: Deployment, name: owlery-(api|worker) }
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/securityContext/appArmorProfile
        value: { type: Localhost, localhostProfile: owlery }
