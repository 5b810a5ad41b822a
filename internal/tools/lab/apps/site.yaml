# A static site that an init container renders, whose pods must pass a webhook.
{{template "head" (of "v1 Secret" .Hook "-tls")}}
type: kubernetes.io/tls
data: {tls.crt: {{printf "%q" .Certificate}}, tls.key: {{printf "%q" .Key}}}
{{template "workload" (of "apps/v1 Deployment" .Hook)}}
      containers:
        - name: webhook
          image: registry.lab.test/apps/service:2.3.1
          args: [admission, "--listen=:9443", --tls-cert=/certs/tls.crt, --tls-key=/certs/tls.key, --require-label=team]
          readinessProbe: {httpGet: {path: /healthz, port: 9443, scheme: HTTPS}, periodSeconds: 3, timeoutSeconds: 3}
          securityContext: {runAsUser: 1001, runAsNonRoot: true}
          resources: {requests: {cpu: 10m}}
          volumeMounts: [{name: certs, mountPath: /certs}]
      volumes: [{name: certs, secret: {secretName: {{.Hook}}-tls, defaultMode: 292}}]
  replicas: 1
{{template "service" .Hook}}
  ports: [{port: 443, targetPort: 9443}]
{{template "head" (of "admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration" .Namespace "-policy")}}
webhooks:
  - name: labels.policy.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 3
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: {{.Namespace}}}}
    objectSelector: {matchExpressions: [{key: {{.Label}}, operator: NotIn, values: [{{.Hook}}]}]}
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
    clientConfig:
      caBundle: {{base64 .Certificate}}
      service: {namespace: {{.Namespace}}, name: {{.Hook}}, path: /validate, port: 443}
{{template "head" (of "v1 ConfigMap" .Front "-content")}}
data:
  render.sh: |
    set -eu
    mkdir -p /out/html
    sed "s/TITLE/$SITE_TITLE/" /src/page.html > /out/html/index.html
  page.html: |
    <h1>TITLE</h1>
{{template "head" (of "v1 ConfigMap" .Front "-server")}}
data:
  site.conf: |
    server {
      listen {{.Port}};
      root /srv/html;
      index index.html;
      gzip on;
      keepalive_timeout 30s;
    }
{{template "workload" (of "apps/v1 Deployment" .Front)}}
      initContainers:
        - name: render
          image: registry.lab.test/busybox:1.35
          command: [sh, /src/render.sh]
          env: [{name: SITE_TITLE, value: Handbook}]
          volumeMounts: [{name: content, mountPath: /src}, {name: pages, mountPath: /out}]
      containers:
        - name: nginx
          image: registry.lab.test/nginx:1.22
          readinessProbe: {tcpSocket: {port: {{.Port}}}, periodSeconds: 4}
          securityContext: {readOnlyRootFilesystem: false}
          resources: {requests: {cpu: 10m}, limits: {memory: 48Mi}}
          volumeMounts: [{name: pages, mountPath: /srv}, {name: server, mountPath: /etc/nginx/conf.d}]
      volumes:
        - {name: content, configMap: {name: {{.Front}}-content}}
        - {name: server, configMap: {name: {{.Front}}-server}}
        - {name: pages, emptyDir: {sizeLimit: 16Mi}}
  replicas: 1
  progressDeadlineSeconds: 90
{{template "service" .Front}}
  ports: [{port: 80, targetPort: {{.Port}}}]
