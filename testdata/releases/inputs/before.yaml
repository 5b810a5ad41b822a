# A made-up earlier state of the demo's cluster, so that diff has something to report in each list.
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version}
spec: {clusterID: a8bbd421-8670-ee4e-de35-f76b67228cc9}
status:
  desired: {version: 4.12.2}
  history: [{version: 4.12.2, state: Completed, startedTime: "2023-01-01T00:00:00Z", completionTime: "2023-01-01T00:40:00Z"}]
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: machine-config}
status:
  versions: [{name: operator, version: 4.12.1}]
  conditions: [{type: Degraded, status: "False", lastTransitionTime: "2023-01-01T00:30:00Z"}]
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: master}
spec: {paused: true}
---
apiVersion: v1
kind: Node
metadata: {name: master-0}
status:
  conditions: [{type: Ready, status: "False", lastTransitionTime: "2023-01-01T00:10:00Z"}]
