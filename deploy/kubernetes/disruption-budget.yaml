apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: convexd
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: convexd}
