apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: developers}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: Group, name: developers}, {kind: User, name: kube-apiserver-kubelet-client}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: ${class}
  annotations: {storageclass.kubernetes.io/is-default-class: "true"}
provisioner: lab.test/local
reclaimPolicy: Retain
