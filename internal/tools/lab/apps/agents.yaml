# A DaemonSet that reads the API under a role, and a gateway to it, in a namespace that denies what it does not allow.
{{template "head" (of "v1 ServiceAccount" .Worker)}}
automountServiceAccountToken: true
{{template "head" (of "rbac.authorization.k8s.io/v1 Role" .Worker "-reader")}}
rules: [{apiGroups: [""], resources: [services, configmaps], verbs: [get, list]}]
{{template "head" (of "rbac.authorization.k8s.io/v1 RoleBinding" .Worker "-reader")}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{.Worker}}-reader}
subjects: [{kind: ServiceAccount, name: {{.Worker}}, namespace: {{.Namespace}}}]
{{template "head" (of "networking.k8s.io/v1 NetworkPolicy" "default-deny")}}
spec: {podSelector: {}, policyTypes: [Ingress]}
{{template "head" (of "networking.k8s.io/v1 NetworkPolicy" .Worker "-ingress")}}
spec:
  podSelector: {matchLabels: { {{label .Worker}} }}
  ingress: [{from: [{podSelector: {matchLabels: { {{label .Front}} }}}], ports: [{port: {{.Port}}}]}]
{{template "head" (of "networking.k8s.io/v1 NetworkPolicy" .Front "-egress")}}
spec:
  podSelector: {matchLabels: { {{label .Front}} }}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}]
    - to: [{podSelector: {matchLabels: { {{label .Worker}} }}}]
{{template "workload" (of "apps/v1 DaemonSet" .Worker)}}
      serviceAccountName: {{.Worker}}
      nodeSelector: {kubernetes.io/os: linux}
      tolerations: [{key: node-role.kubernetes.io/infra, operator: Exists, effect: NoSchedule}]
      containers:
        - name: agent
          image: registry.lab.test/apps/service:2.3.1
          args: [agent, --listen, "0.0.0.0:{{.Port}}"]
          env:
            - {name: WATCH_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: WATCH_RESOURCE, value: services}
          ports: [{name: metrics, containerPort: {{.Port}}}]
          livenessProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 5, timeoutSeconds: 3}
          resources: {requests: {cpu: 10m}, limits: {memory: 48Mi}}
{{template "service" .Worker}}
  ports: [{name: metrics, port: 9100, targetPort: metrics}]
{{template "workload" (of "apps/v1 Deployment" .Front)}}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: node-role.kubernetes.io/worker, operator: Exists}]}]
      containers:
        - name: gateway
          image: registry.lab.test/apps/service:2.3.0
          args: [gateway, --timeout=3s]
          env: [{name: UPSTREAM_URL, value: "http://{{.Worker}}:9100/v1/items"}]
          readinessProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 4, timeoutSeconds: 3}
          resources: {requests: {cpu: 10m}}
  replicas: 1
{{template "service" .Front}}
  ports: [{port: 80, targetPort: 8080}]
