apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: None
    users: [lab]
  - level: None
    resources: [{resources: [events]}]
  - level: None
    userGroups: [system:nodes, system:masters, system:serviceaccounts:kube-system]
    verbs: [get, list, watch]
  - level: None
    nonResourceURLs: ["*"]
  - level: Metadata
