apiVersion: apps/v1
kind: Deployment
metadata:
  name: owlery-api
spec:
  replicas: 2
  selector:
    matchLabels: { app: owlery, part: api }
  template:
    metadata:
      labels: { app: owlery, part: api }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "8000" }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      hostUsers: false
      containers:
        - name: api
          image: owlery-api
          ports: [{ name: http, containerPort: 8000 }]
          envFrom: [{ secretRef: { name: owlery } }]
          env: [{ name: FORWARDED_ALLOW_IPS, value: "*" }]
          readinessProbe: { httpGet: { path: /readyz, port: http }, periodSeconds: 5, timeoutSeconds: 8 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, initialDelaySeconds: 30, timeoutSeconds: 5 }
          # The gateway needs a moment to stop sending requests here.
          lifecycle: { preStop: { exec: { command: [sleep, "5"] } } }
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { memory: 8Gi }
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
            # For the language servers' sandbox.
            procMount: Unmasked
            seccompProfile: { type: Localhost, localhostProfile: owlery/seccomp.json }
            appArmorProfile: { type: Unconfined }
          volumeMounts:
            - { name: scratch, mountPath: /data, subPath: data }
            - { name: scratch, mountPath: /tmp, subPath: tmp }
      securityContext: { fsGroup: 10001 }
      volumes: [{ name: scratch, emptyDir: { sizeLimit: 4Gi } }]
---
apiVersion: v1
kind: Service
metadata:
  name: owlery-api
spec:
  selector: { app: owlery, part: api }
  # Some gateways pass WebSockets only to a port that is marked so. Plain HTTP passes too.
  ports: [{ name: http, port: 80, targetPort: http, appProtocol: kubernetes.io/ws }]
