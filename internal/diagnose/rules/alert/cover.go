package alert

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/diagnose"
	"inquest/internal/diagnose/facts"
	"inquest/internal/diagnose/link"
	"inquest/internal/diagnose/rules/cert"
	"inquest/internal/diagnose/rules/etcd"
	"inquest/internal/diagnose/rules/node"
	"inquest/internal/diagnose/rules/pool"
	"inquest/internal/diagnose/rules/update"
	"inquest/internal/diagnose/rules/workload"
)

// restatedRules names, by the start of an alert's name, the rules whose findings it restates.
var restatedRules = map[string][]*diagnose.Rule{
	"etcdHigh":                    {etcd.Slow},
	"etcdGRPC":                    {etcd.Slow},
	"etcdMemberCommunicationSlow": {etcd.Slow},
	"etcdMembersDown":             {etcd.Unhealthy, node.NotReady},
	"etcdInsufficientMembers":     {etcd.Unhealthy},
	"etcdNoLeader":                {etcd.Unhealthy},
	"etcdDatabaseQuota":           {etcd.Unhealthy},
	"etcdBackendQuota":            {etcd.Unhealthy},
	"MCDDrain":                    {pool.DrainBlocked},
	"MCCDrain":                    {pool.DrainBlocked},
	"MCDPivot":                    {pool.NodeUpdateFailed},
	"MCDReboot":                   {pool.NodeUpdateFailed},
	"NodeClock":                   {cert.ClockSkew},
	"MachineWith":                 {node.MachineFailed, node.CSRPending},
	"MachineApprover":             {node.CSRPending},
	"KubeletServerCertificate":    {node.CSRPending},
	"KubeletClientCertificate":    {node.CSRPending},
	"KubeNodeNotReady":            {node.NotReady},
	"KubeNodeUnreachable":         {node.NotReady},
	"KubeletDown":                 {node.NotReady},
	"ClusterReleaseNotAccepted":   {update.Refused},
	"MultipleContainersOOMKilled": {workload.OOMKilled},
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
func findingFor(p *diagnose.Pass, a *index.Alert) *diagnose.Finding {
	subjects, rules := subjectsOf(p, a), byPrefix(restatedRules, a.Name)
	for _, f := range p.Findings() {
		if f.Severity == diagnose.Info {
			continue
		}
		if f.IsFrom(rules...) || slices.ContainsFunc(subjects, func(r index.Ref) bool { return isAbout(p, f, r) }) ||
			takesPodsAway(p, f, a) {
			return f
		}
	}
	return nil
}

func subjectsOf(p *diagnose.Pass, a *index.Alert) []index.Ref {
	subjects := []index.Ref{a.Entry.Object, facts.OperatorRef(byPrefix(restatedOperators, a.Name)),
		facts.NodeRef(a.Labels["instance"])}
	if job := a.Entry.Object; job.Kind == "Job" {
		for _, c := range facts.UnhealthyConditions(p, "job") {
			if c.Operator.Name == p.OperatorOf(job) {
				subjects = append(subjects, c.Operator.Ref)
			}
		}
	}
	if a.Labels["name"] == "version" { // the cluster version repeats what operators say
		subjects = append(subjects, index.RefTo("ClusterVersion", "", "version"))
		for _, name := range facts.Blamed(p) {
			subjects = append(subjects, facts.OperatorRef(name))
		}
	}
	return subjects
}

// isAbout reports whether r is a subject of f, or owns one.
func isAbout(p *diagnose.Pass, f *diagnose.Finding, r index.Ref) bool {
	if link.IsOnlyAPlace(r, f) {
		return false
	}
	return f.IsAbout(r) ||
		slices.ContainsFunc(f.Subjects, func(subject index.Ref) bool { return slices.Contains(p.OwnersOf(subject), r) })
}

// takesPodsAway reports whether an alert misses a pod that f has stopped, itself or with its node.
func takesPodsAway(p *diagnose.Pass, f *diagnose.Finding, a *index.Alert) bool {
	nodeDown := f.IsFrom(node.NotReady) && !link.Predates(a.Since, f)
	if nodeDown && f.IsAbout(facts.NodeRef(a.Entry.Node)) {
		return true
	}
	if !nodeDown && !f.IsFrom(workload.Rules...) ||
		!slices.ContainsFunc(podCountAlerts, func(prefix string) bool { return strings.HasPrefix(a.Name, prefix) }) {
		return false
	}
	// The kubelets themselves are targets, in a namespace that has no pods.
	if nodeDown && slices.Contains([]string{"kubelet", "crio"}, a.Labels["job"]) {
		return true
	}
	workload := a.Entry.Object
	return slices.ContainsFunc(p.Pods, func(pod *index.Pod) bool {
		stopped := f.IsAbout(pod.Ref) || nodeDown && f.IsAbout(facts.NodeRef(pod.Node)) && pod.Phase != "Succeeded"
		return stopped && pod.Namespace == a.Labels["namespace"] &&
			(workload.Group != "apps" || slices.Contains(p.OwnersOf(pod.Ref), workload))
	})
}
