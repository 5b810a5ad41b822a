# Python, which stays ready whatever its database does, PostgreSQL on a claim behind a policy, and a Job that makes the schema.
{{template "head" (of "v1 Secret" .DB "-credentials")}}
data: {username: reporter, password: {{.Password}}}
{{template "head" (of "v1 ConfigMap" .Front "-settings")}}
data:
  settings.ini: |
    [server]
    host = 0.0.0.0
    port = {{.Port}}
    [database]
    host = {{.DB}}
    port = 5432
    dbname = sales
    user = reporter
    connect_timeout = 2
    sslmode = disable
    [report]
    table = orders
    page_size = 50
{{template "head" (of "v1 ConfigMap" .DB "-schema")}}
data:
  schema.sql: |
    CREATE TABLE IF NOT EXISTS orders (id integer PRIMARY KEY, amount integer NOT NULL);
    INSERT INTO orders (id, amount) VALUES (1, 250) ON CONFLICT DO NOTHING;
{{template "workload" (of "apps/v1 StatefulSet" .DB)}}
      containers:
        - name: postgres
          image: registry.lab.test/postgres:15
          args: [-c, shared_buffers=16MB, -c, max_connections=20]
          env:
            - {name: POSTGRES_DB, value: sales}
            - {name: POSTGRES_USER, valueFrom: {secretKeyRef: {name: {{.DB}}-credentials, key: username}}}
            - {name: POSTGRES_PASSWORD, valueFrom: {secretKeyRef: {name: {{.DB}}-credentials, key: password}}}
          ports: [{name: postgres, containerPort: 5432}]
          readinessProbe: {tcpSocket: {port: postgres}, periodSeconds: 4}
          resources: {requests: {cpu: 10m, memory: 64Mi}, limits: {memory: 192Mi}}
          volumeMounts: [{name: data, mountPath: /var/lib/postgresql}]
  replicas: 1
  serviceName: {{.DB}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {storageClassName: standard, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
{{template "service" .DB}}
  clusterIP: None
  ports: [{name: postgres, port: 5432}]
{{template "head" (of "networking.k8s.io/v1 NetworkPolicy" .DB "-clients")}}
spec:
  podSelector: {matchLabels: { {{label .DB}} }}
  ingress: [{from: [{podSelector: {matchLabels: {team: {{.Team}}}}}], ports: [{port: 5432, protocol: TCP}]}]
{{template "head" (of "batch/v1 Job" .DB "-migrate")}}
spec:
  backoffLimit: 3
  template:
    metadata: {labels: {team: {{.Team}}}}
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 2
      containers:
        - name: migrate
          image: registry.lab.test/postgres:15
          command: [sh, -c, "until pg_isready -t 2; do sleep 2; done; psql -v ON_ERROR_STOP=1 -f /sql/schema.sql"]
          env:
            - {name: PGHOST, value: {{.DB}}}
            - {name: PGDATABASE, value: sales}
            - {name: PGUSER, value: reporter}
            - {name: PGPASSWORD, valueFrom: {secretKeyRef: {name: {{.DB}}-credentials, key: password}}}
          resources: {requests: {cpu: 10m}}
          volumeMounts: [{name: sql, mountPath: /sql}]
      volumes: [{name: sql, configMap: {name: {{.DB}}-schema}}]
{{template "workload" (of "apps/v1 Deployment" .Front)}}
      initContainers:
        - name: wait-for-db
          image: registry.lab.test/postgres:15
          command: [sh, -c, "until pg_isready -h {{.DB}} -p 5432 -U reporter -d sales; do sleep 2; done"]
      containers:
        - name: app
          image: registry.lab.test/apps/python:3.11
          command: [python3, /app/reports.py, --config, /etc/reports/settings.ini]
          env:
            - {name: DB_PASSWORD, valueFrom: {secretKeyRef: {name: {{.DB}}-credentials, key: password}}}
            - {name: LOG_LEVEL, value: INFO}
          readinessProbe: {httpGet: {path: /health, port: {{.Port}}}, periodSeconds: 4, timeoutSeconds: 3}
          resources: {requests: {cpu: 10m}, limits: {memory: 96Mi}}
          volumeMounts: [{name: settings, mountPath: /etc/reports}]
      volumes: [{name: settings, configMap: {name: {{.Front}}-settings}}]
  replicas: 1
{{template "service" .Front}}
  ports: [{port: 80, targetPort: {{.Port}}}]
