# A JVM with a claim and an nginx sidecar, which calls a Go service.
{{template "head" (of "v1 ConfigMap" .Front "-config")}}
data:
  application.properties: |
    server.port={{.Port}}
    rates.url=http://{{.API}}.{{.Namespace}}.svc:8080/v1/items
    rates.timeout=PT2S
    journal.dir=/var/ledger
    journal.buffer-mb=16
    management.metrics.enabled=true
  proxy.conf: |
    server {
      listen 8443;
      location / {
        proxy_pass http://127.0.0.1:{{.Port}}/api/entries;
        proxy_read_timeout 5s;
      }
    }
{{template "head" (of "v1 ConfigMap" .API "-table")}}
data:
  rates.json: |
    {
      "base": "EUR",
      "rates": {"EUR": 1, "USD": 1.08, "GBP": 0.85}
    }
{{template "head" (of "v1 PersistentVolumeClaim" .Front "-journal")}}
spec: {storageClassName: standard, accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
{{template "workload" (of "apps/v1 Deployment" .Front)}}
      containers:
        - name: app
          image: registry.lab.test/apps/ledger:5.1
          env:
            - {name: JAVA_TOOL_OPTIONS, value: "-Xmx48m -Xss512k -XX:+UseSerialGC -XX:TieredStopAtLevel=1"}
            - {name: APP_CONFIG, value: /config/application.properties}
          startupProbe: {httpGet: {path: /actuator/health, port: {{.Port}}}, periodSeconds: 2, failureThreshold: 20, timeoutSeconds: 2}
          livenessProbe: {tcpSocket: {port: {{.Port}}}, periodSeconds: 5}
          resources: {requests: {cpu: 20m}, limits: {memory: 192Mi}}
          volumeMounts:
            - {name: config, mountPath: /config/application.properties, subPath: application.properties}
            - {name: journal, mountPath: /var/ledger}
        - name: proxy
          image: registry.lab.test/nginx:1.22
          ports: [{name: proxy, containerPort: 8443}]
          volumeMounts: [{name: config, mountPath: /etc/nginx/conf.d/proxy.conf, subPath: proxy.conf}]
      volumes:
        - {name: config, configMap: {name: {{.Front}}-config}}
        - {name: journal, persistentVolumeClaim: {claimName: {{.Front}}-journal, readOnly: false}}
  replicas: 1
  strategy: {type: Recreate}
{{template "service" .Front}}
  ports: [{name: web, port: 80, targetPort: proxy}]
{{template "workload" (of "apps/v1 Deployment" .API)}}
      nodeSelector: {kubernetes.io/arch: amd64}
      containers:
        - name: server
          image: registry.lab.test/apps/service:2.3.1
          args: [rates, --data, /srv/rates.json]
          readinessProbe: {httpGet: {path: /healthz, port: 8080, scheme: HTTP}, periodSeconds: 4, timeoutSeconds: 3}
          resources: {requests: {cpu: 10m, memory: 32Mi}}
          volumeMounts: [{name: table, mountPath: /srv}]
      volumes: [{name: table, configMap: {name: {{.API}}-table}}]
  replicas: 1
{{template "service" .API}}
  ports: [{port: 8080, targetPort: 8080}]
