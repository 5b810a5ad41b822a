apiVersion: v1
kind: ConfigMap
metadata: {name: whole, namespace: shop}
---
apiVersion: v1
kind: ConfigMap
metadata: name: broken: [
