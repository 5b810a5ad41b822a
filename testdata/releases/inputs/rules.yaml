- id: own-log-lines
  severity: warning
  title: The operator logs a version mismatch
  query: source:log ns:openshift-machine-config-* "version mismatch"
  atLeast: 2
  versions: ">=4.12 <4.14"
  explanation: It repeats one check.
  next: [Read the generated MachineConfigs.]
- id: own-entries
  severity: critical
  title: An operator is degraded
  query: source:operator kind:co name:machine-* condition:Degraded status:True sev:error since:-3h -reason:AsExpected /vers.on/
- {id: own-other-version, severity: info, title: This stays silent, query: "source:event", versions: "<4.6"}
- {id: own-too-few, severity: info, title: So does this, query: "source:event", atLeast: 1000000}
