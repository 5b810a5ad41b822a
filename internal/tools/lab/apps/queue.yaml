# A Python API and a worker without probes, which meet in Redis, under a quota and default limits.
{{template "head" (of "v1 LimitRange" "defaults")}}
spec:
  limits: [{type: Container, default: {memory: 96Mi}, defaultRequest: {cpu: 10m, memory: 32Mi}}]
{{template "head" (of "v1 ResourceQuota" .Team)}}
spec:
  hard: {pods: "10", limits.memory: 1024Mi, requests.cpu: 120m}
{{template "head" (of "v1 ConfigMap" .Cache "-config")}}
data:
  redis.conf: |
    bind 0.0.0.0
    port 6379
    protected-mode no
    dir /data
    appendonly yes
    maxmemory 24mb
    maxmemory-policy noeviction
    maxclients 100
    databases 4
{{template "head" (of "v1 ConfigMap" "tasks-env")}}
data: {BROKER_URL: "redis://{{.Cache}}-0.{{.Cache}}:6379/2", LOG_LEVEL: INFO, RESULT_TIMEOUT: "2"}
{{template "workload" (of "apps/v1 StatefulSet" .Cache)}}
      containers:
        - name: redis
          image: registry.lab.test/redis:7.0
          args: [/etc/redis/redis.conf]
          readinessProbe: {exec: {command: [redis-cli, -p, "6379", ping]}, periodSeconds: 8, timeoutSeconds: 5}
          volumeMounts: [{name: config, mountPath: /etc/redis}, {name: data, mountPath: /data}]
      volumes: [{name: config, configMap: {name: {{.Cache}}-config, items: [{key: redis.conf, path: redis.conf}]}}]
  replicas: 1
  serviceName: {{.Cache}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 512Mi}}}
{{template "service" .Cache}}
  clusterIP: None
  ports: [{name: redis, port: 6379}]
{{template "workload" (of "apps/v1 Deployment" .Worker)}}
      containers:
        - name: worker
          image: registry.lab.test/apps/python:3.11
          command: [python3, /app/tasks.py]
          args: [worker, --spool=/scratch]
          envFrom: [{configMapRef: {name: tasks-env}}]
          env: [{name: QUEUE, value: thumbnails}]
          securityContext: {readOnlyRootFilesystem: true, runAsUser: 1001}
          volumeMounts: [{name: scratch, mountPath: /scratch, readOnly: false}]
      volumes: [{name: scratch, emptyDir: {}}]
  replicas: 1
{{template "workload" (of "apps/v1 Deployment" .Front)}}
      containers:
        - name: api
          image: registry.lab.test/apps/python:3.11
          command: [python3, /app/tasks.py]
          args: [api, --port, "{{.Port}}"]
          envFrom: [{configMapRef: {name: tasks-env}}]
          env: [{name: QUEUE, value: thumbnails}]
          ports: [{name: web, containerPort: {{.Port}}}]
          readinessProbe: {httpGet: {path: /ready, port: web}, periodSeconds: 4, timeoutSeconds: 4}
          resources: {requests: {cpu: 10m, memory: 48Mi}, limits: {cpu: 800m, memory: 128Mi}}
  replicas: 1
  strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
{{template "service" .Front}}
  ports: [{port: 8000, targetPort: web}]
