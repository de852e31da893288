apiVersion: apps/v1
kind: Deployment
metadata:
  name: owlery-worker
spec:
  selector:
    matchLabels: { app: owlery, part: worker }
  template:
    metadata:
      labels: { app: owlery, part: worker }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      hostUsers: false
      # OWLERY_DRAIN_SECONDS, and time to give an unfinished job back.
      terminationGracePeriodSeconds: 75
      containers:
        - name: worker
          image: owlery-worker
          envFrom: [{ secretRef: { name: owlery } }]
          env: [{ name: OWLERY_SIGNING_KEY_FILE, value: /signing/key.pem }]
          livenessProbe:
            exec: { command: [sh, -c, "find /data/worker-alive -mmin -1 | grep -q ."] }
            initialDelaySeconds: 60
          resources:
            requests: { cpu: "2", memory: 2Gi }
            limits: { memory: 10Gi }
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
            # For the stages' sandbox.
            procMount: Unmasked
            seccompProfile: { type: Localhost, localhostProfile: owlery/seccomp.json }
            appArmorProfile: { type: Unconfined }
          volumeMounts:
            - { name: scratch, mountPath: /data, subPath: data }
            - { name: scratch, mountPath: /tmp, subPath: tmp }
            - { name: signing, mountPath: /signing, readOnly: true }
      securityContext: { fsGroup: 10001 }
      volumes:
        - { name: scratch, emptyDir: { sizeLimit: 8Gi } }
        - { name: signing, secret: { secretName: owlery-signing, defaultMode: 288 } } # 0440
