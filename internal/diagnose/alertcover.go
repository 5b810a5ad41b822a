package diagnose

import (
	"slices"
	"strings"

	"inquest/index"
)

// restatedRules names, by the start of an alert's name, the rules whose findings it restates.
var restatedRules = map[string]ruleSet{
	"etcdHigh":                    "etcd-slow",
	"etcdGRPC":                    "etcd-slow",
	"etcdMemberCommunicationSlow": "etcd-slow",
	"etcdMembersDown":             "etcd-unhealthy node-not-ready",
	"etcdInsufficientMembers":     "etcd-unhealthy",
	"etcdNoLeader":                "etcd-unhealthy",
	"etcdDatabaseQuota":           "etcd-unhealthy",
	"etcdBackendQuota":            "etcd-unhealthy",
	"MCDDrain":                    "drain-blocked",
	"MCCDrain":                    "drain-blocked",
	"MCDPivot":                    "node-update-failed",
	"MCDReboot":                   "node-update-failed",
	"NodeClock":                   "clock-skew",
	"MachineWith":                 "machine-failed csr-pending",
	"MachineApprover":             "csr-pending",
	"KubeletServerCertificate":    "csr-pending",
	"KubeletClientCertificate":    "csr-pending",
	"KubeNodeNotReady":            "node-not-ready",
	"KubeNodeUnreachable":         "node-not-ready",
	"KubeletDown":                 "node-not-ready",
	"ClusterReleaseNotAccepted":   "upgrade-refused",
	"MultipleContainersOOMKilled": "oom-killed",
}

// restatedOperators names, in the same way, the operator whose condition an alert restates.
var restatedOperators = map[string]string{
	"IngressController": "ingress", "SamplesDegraded": "openshift-samples", "NTODegraded": "node-tuning",
	"ClusterMonitoringOperatorReconciliation": "monitoring",
}

// podCountAlerts start the names of the alerts that fire because some pod of a namespace is away.
var podCountAlerts = []string{"TargetDown", "KubeDaemonSet", "KubeDeploymentR", "KubeStatefulSet", "PodDisruptionBudget"}

func byPrefix[V any](table map[string]V, name string) (value V) {
	for prefix, v := range table {
		if strings.HasPrefix(name, prefix) {
			return v
		}
	}
	return value
}

// findingFor returns the finding that accounts for an alert, or nil.
func (p *pass) findingFor(a *index.Alert) *Finding {
	subjects, rules := p.subjectsOf(a), byPrefix(restatedRules, a.Name)
	for _, f := range p.findings {
		if f.Severity == Info || ruleSet("managed-fields repeated-event").has(f) {
			continue
		}
		if rules.has(f) || slices.ContainsFunc(subjects, func(r index.Ref) bool { return p.isAbout(f, r) }) || p.takesPodsAway(f, a) {
			return f
		}
	}
	return nil
}

func (p *pass) subjectsOf(a *index.Alert) []index.Ref {
	subjects := []index.Ref{a.Entry.Object, operatorRef(byPrefix(restatedOperators, a.Name)), nodeRef(a.Labels["instance"])}
	if job := a.Entry.Object; job.Kind == "Job" {
		for _, c := range p.complaints("job") {
			if c.operator.Name == p.OperatorOf(job) {
				subjects = append(subjects, c.operator.Ref)
			}
		}
	}
	if a.Labels["name"] == "version" { // the cluster version repeats what operators say
		subjects = append(subjects, index.RefTo("ClusterVersion", "", "version"))
		for _, name := range p.blamed() {
			subjects = append(subjects, operatorRef(name))
		}
	}
	return subjects
}

// isAbout reports whether r is a subject of f, or owns one.
func (p *pass) isAbout(f *Finding, r index.Ref) bool {
	if isOnlyAPlace(r, f) {
		return false
	}
	return f.listed[r] || slices.ContainsFunc(f.Subjects, func(subject index.Ref) bool { return slices.Contains(p.OwnersOf(subject), r) })
}

// takesPodsAway reports whether an alert misses a pod that f has stopped, itself or with its node.
func (p *pass) takesPodsAway(f *Finding, a *index.Alert) bool {
	nodeDown := f.Rule == "node-not-ready" && !predates(a.Since, f)
	if nodeDown && f.listed[nodeRef(a.Entry.Node)] {
		return true
	}
	if !nodeDown && !podFaults.has(f) || !slices.ContainsFunc(podCountAlerts, func(prefix string) bool { return strings.HasPrefix(a.Name, prefix) }) {
		return false
	}
	// The kubelets themselves are targets, in a namespace that has no pods.
	if nodeDown && slices.Contains([]string{"kubelet", "crio"}, a.Labels["job"]) {
		return true
	}
	workload := a.Entry.Object
	return slices.ContainsFunc(p.Pods, func(pod *index.Pod) bool {
		stopped := f.listed[pod.Ref] || nodeDown && f.listed[nodeRef(pod.Node)] && pod.Phase != "Succeeded"
		return stopped && pod.Namespace == a.Labels["namespace"] && (workload.Group != "apps" || slices.Contains(p.OwnersOf(pod.Ref), workload))
	})
}
