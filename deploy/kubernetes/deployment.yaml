apiVersion: apps/v1
kind: Deployment
metadata:
  name: convexd
spec: # the autoscaler sets the number of replicas
  selector:
    matchLabels: {app.kubernetes.io/name: convexd}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: convexd}
    spec:
      # Otherwise the Service named convexd would set CONVEXD_PORT to a URL.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 35 # the drain's delay and time-out, and some to spare
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: convexd}
      containers:
        - name: convexd
          image: convexd
          ports:
            - {name: http, containerPort: 8080}
          env:
            - name: CONVEXD_DATABASE
              valueFrom:
                secretKeyRef: {name: convexd, key: database}
            - {name: CONVEXD_API_KEYS_FILE, value: /etc/convexd/keys}
            # Requests keep coming until the Service has dropped the pod.
            - {name: CONVEXD_DRAIN_DELAY, value: "5"}
            - {name: CONVEXD_DRAIN_TIMEOUT, value: "20"}
          resources: # the limits set the defaults of --threads and --memory-limit
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 300 # a migration may take a while
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: keys, mountPath: /etc/convexd, readOnly: true}
      volumes:
        - name: keys
          secret:
            secretName: convexd
            items: [{key: keys, path: keys}]
            defaultMode: 0440
