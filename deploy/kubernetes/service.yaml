apiVersion: v1
kind: Service
metadata:
  name: convexd
spec:
  selector: {app.kubernetes.io/name: convexd}
  ports:
    - {name: http, port: 8080, targetPort: http}
