apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: convexd
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: convexd}
  minReplicas: 2
  maxReplicas: 8 # each opens up to 9 connections, and PostgreSQL takes 100 by default
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
  behavior:
    scaleDown: # slowly, since the jobs of a pod that stops begin again
      stabilizationWindowSeconds: 600
      policies:
        - {type: Pods, value: 1, periodSeconds: 300}
