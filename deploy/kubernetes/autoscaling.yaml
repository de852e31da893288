# Workers scale on the depth of each queue. Every API pod reports the whole service's, so prometheus-adapter takes the max:
#
#   externalRules:
#     - seriesQuery: owlery_jobs
#       resources: { overrides: { namespace: { resource: namespace } } }
#       metricsQuery: sum(max by (queue, status) (owlery_jobs{<<.LabelMatchers>>}))
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: owlery-worker
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: owlery-worker }
  minReplicas: 1
  maxReplicas: 20
  metrics:
    - type: External
      external:
        metric: { name: owlery_jobs, selector: { matchLabels: { queue: build } } }
        target: { type: AverageValue, averageValue: "2" }
    - type: External
      external:
        metric: { name: owlery_jobs, selector: { matchLabels: { queue: check } } }
        target: { type: AverageValue, averageValue: "10" }
