# nginx, a Go service whose readiness follows its cache, and Redis with a password.
{{template "head" (of "v1 ConfigMap" .Front "-nginx")}}
data:
  default.conf: |
    upstream backend {
      server {{.API}}:{{.Port}} max_fails=0;
    }
    server {
      listen 8080;
      client_max_body_size 8m;
      location = /ping { access_log off; return 200; }
      location / {
        proxy_pass http://backend/v1/items;
        proxy_connect_timeout 2s;
        proxy_buffering on;
      }
    }
{{template "head" (of "v1 Secret" .Cache "-auth")}}
data: {password: {{.Password}}}
{{template "workload" (of "apps/v1 Deployment" .Front)}}
      containers:
        - name: nginx
          image: registry.lab.test/nginx:1.22
          ports: [{name: http, containerPort: 8080}]
          readinessProbe: {httpGet: {path: /ping, port: http}, periodSeconds: 4, timeoutSeconds: 3}
          resources: {requests: {cpu: 10m, memory: 32Mi}, limits: {memory: 64Mi}}
          volumeMounts: [{name: config, mountPath: /etc/nginx/conf.d, readOnly: true}]
      volumes: [{name: config, configMap: {name: {{.Front}}-nginx}}]
  replicas: 1
{{template "service" .Front}}
  ports: [{name: http, port: 80, targetPort: http}]
{{template "workload" (of "apps/v1 Deployment" .API)}}
      securityContext: {runAsNonRoot: true, runAsUser: 1001}
      containers:
        - name: {{.API}}
          image: registry.lab.test/apps/service:2.3.0
          args: [catalog, "--listen=:{{.Port}}", --timeout=1500ms]
          env:
            - {name: REDIS_ADDR, value: "{{.Cache}}:6379"}
            - {name: REDIS_PASSWORD, valueFrom: {secretKeyRef: {name: {{.Cache}}-auth, key: password}}}
            - {name: CACHE_SIZE_MB, value: "24"}
            - {name: LOG_FORMAT, value: json}
          ports: [{name: http, containerPort: {{.Port}}}]
          readinessProbe: {httpGet: {path: /readyz, port: {{.Port}}}, periodSeconds: 4, timeoutSeconds: 3, failureThreshold: 2}
          livenessProbe: {httpGet: {path: /healthz, port: {{.Port}}}, periodSeconds: 5, timeoutSeconds: 3}
          resources: {requests: {cpu: 10m}, limits: {memory: 80Mi}}
  replicas: 2
  progressDeadlineSeconds: 120
{{template "service" .API}}
  ports: [{name: http, port: {{.Port}}, targetPort: {{.Port}}}]
{{template "head" (of "policy/v1 PodDisruptionBudget" .API)}}
spec: {minAvailable: 1, selector: {matchLabels: { {{label .API}} }}}
{{template "workload" (of "apps/v1 Deployment" .Cache)}}
      containers:
        - name: redis
          image: registry.lab.test/redis:7.0
          args: [--port, "6379", --requirepass, $(REDIS_PASSWORD), --maxmemory, 16mb, --dir, /data]
          env: [{name: REDIS_PASSWORD, valueFrom: {secretKeyRef: {name: {{.Cache}}-auth, key: password}}}]
          readinessProbe: {tcpSocket: {port: 6379}, periodSeconds: 4}
          resources: {requests: {cpu: 10m}}
  replicas: 1
  strategy: {type: Recreate}
{{template "service" .Cache}}
  ports: [{port: 6379, protocol: TCP}]
