package alert

import (
	"maps"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/cert"
	"inquest/internal/analysis/rules/etcd"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/rules/node"
	"inquest/internal/analysis/rules/object"
	"inquest/internal/analysis/rules/pool"
	"inquest/internal/analysis/rules/update"
	"inquest/internal/analysis/rules/workload"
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
	"KubeAPIErrorBudgetBurn":      {etcd.APIOverload, etcd.Slow, etcd.Unhealthy},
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
	"CoreDNS": "dns", "IngressController": "ingress", "SamplesDegraded": "openshift-samples", "NTODegraded": "node-tuning",
	"ClusterMonitoringOperatorReconciliation": "monitoring",
}

func byPrefix[V any](table map[string]V, name string) (value V) {
	for prefix, v := range table {
		if strings.HasPrefix(name, prefix) {
			return v
		}
	}
	return value
}

// A cover finds the finding that accounts for an alert.
type cover struct {
	*diagnose.Pass
	faults *diagnose.Faults
	// failed holds the objects that have failed or that a finding is about, by name and by namespace.
	byName, byNamespace map[string][]index.Ref
	byRule              map[string]*diagnose.Finding    // the first of each
	about               map[index.Ref]*diagnose.Finding // by each of its subjects
	degradedByAlerts    []facts.UnhealthyCondition
}

func newCover(p *diagnose.Pass) *cover {
	c := &cover{
		Pass:        p,
		faults:      p.Faults(),
		byName:      map[string][]index.Ref{},
		byNamespace: map[string][]index.Ref{},
		byRule:      map[string]*diagnose.Finding{},
	}
	c.degradedByAlerts = facts.UnhealthyConditions(p, "alert")
	c.about = map[index.Ref]*diagnose.Finding{}
	refs := slices.Clone(p.Graph.Failed())
	for _, f := range slices.Backward(p.Findings()) {
		if f.Severity > diagnose.Info {
			c.byRule[f.Rule], refs = f, append(refs, f.Subjects...)
			for _, r := range f.Subjects {
				if !f.Over && len(f.Role.Breaks)+len(f.Affects) > 0 || f.Role.Breaks == nil {
					c.about[r] = f
				}
			}
		}
	}
	for _, r := range refs {
		c.byName[r.Name] = append(c.byName[r.Name], r)
		if r.Namespace != "" && len(c.byNamespace[r.Namespace]) < 20 {
			c.byNamespace[r.Namespace] = append(c.byNamespace[r.Namespace], r)
		}
	}
	return c
}

// findingFor returns the finding that accounts for an alert, or nil.
func (c *cover) findingFor(a *index.Alert) *diagnose.Finding {
	for _, rule := range byPrefix(restatedRules, a.Name) {
		if f := c.byRule[rule.ID]; f != nil && (!f.Over || a.Since <= f.End.Add(index.Recent)) {
			return f
		}
	}
	for _, r := range c.subjectsOf(a) {
		if f := c.faults.Behind(r, a.Since, ""); f != nil {
			return f
		}
	}
	if f := c.about[a.Entry.Object]; f != nil && a.Entry.Object.Kind != "Node" {
		return f
	}
	// A DaemonSet is reported for the pods that it has on nodes whose new taint it does not tolerate.
	if a.Entry.Object.Kind == "DaemonSet" {
		for _, pod := range graph.PodsOf(c.Graph, a.Entry.Object) {
			if f := c.about[facts.NodeRef(pod.Node)]; f != nil &&
				len(graph.Exclusions(c.Graph, a.Entry.Object, c.Node(pod.Node))) > 0 {
				return f
			}
		}
	}
	if a.Entry.Object.Kind != "Alert" && c.Graph.Object(a.Entry.Object) != nil {
		return nil
	}
	// Many alerts say only in which namespace something is amiss. They are taken for a fault there that began just before.
	for _, r := range c.byNamespace[a.Labels["namespace"]] {
		if f := c.faults.Behind(r, a.Since, ""); f != nil &&
			(a.Since.Sub(f.Time) < 2*time.Hour || a.Name == "TargetDown") && countsPods(a, r) {
			return f
		}
	}
	if shared := c.byRule[object.SharedError.ID]; shared != nil && a.Name == "TargetDown" && shared.Key == "port" {
		return shared
	}
	// The kubelets themselves are targets, in a namespace that has no pods.
	if down := c.byRule[node.NotReady.ID]; down != nil && slices.Contains([]string{"kubelet", "crio"}, a.Labels["job"]) &&
		a.Name == "TargetDown" && graph.InOrder(down.Time, a.Since) {
		return down
	}
	return nil
}

// countsPods is false where an alert names an object of its own, to which r does not belong by its name.
func countsPods(a *index.Alert, r index.Ref) bool {
	return a.Entry.Object.Kind == "Alert" && !strings.HasPrefix(a.Name, "KubePersistent") ||
		strings.HasPrefix(r.Name, a.Entry.Object.Name)
}

// subjectsOf returns the objects that an alert's labels say it concerns.
func (c *cover) subjectsOf(a *index.Alert) []index.Ref {
	subjects := []index.Ref{a.Entry.Object, facts.OperatorRef(byPrefix(restatedOperators, a.Name)),
		facts.NodeRef(a.Labels["instance"])}
	if a.Labels["name"] == "version" { // the cluster version repeats what operators say
		subjects = append(subjects, index.RefTo("ClusterVersion", "", "version"))
		for _, name := range facts.Blamed(c.Pass) {
			subjects = append(subjects, facts.OperatorRef(name))
		}
	}
	if operator := facts.OperatorRef(c.OperatorOf(a.Entry.Object)); c.isBelow(a.Entry.Object, operator) {
		subjects = append(subjects, operator)
	}
	// An operator may be degraded for no other reason than that the alert fires.
	for _, unhealthy := range c.degradedByAlerts {
		if errtext.Names(unhealthy.Message, a.Name) {
			subjects = append(subjects, unhealthy.Operator.Ref)
		}
	}
	// These labels say who exported the metric, and not what it is about.
	exporter := []string{"alertname", "pod", "container", "job", "service", "namespace", "endpoint", "severity"}
	for _, key := range slices.Sorted(maps.Keys(a.Labels)) {
		for _, r := range c.byName[a.Labels[key]] {
			if !slices.Contains(exporter, key) && (r.Namespace == "" || r.Namespace == a.Labels["namespace"] ||
				r.Namespace == a.Labels["exported_namespace"]) {
				subjects = append(subjects, r)
			}
		}
	}
	return collect.Without(subjects, func(r index.Ref) bool { return r.Name == "" || r.Kind == "Alert" })
}

// isBelow reports whether r lies on a failing path from an operator that has a finding, or may, for all that the
// archive shows.
func (c *cover) isBelow(r, operator index.Ref) bool {
	if len(c.faults.Breaking(operator)) == 0 || r.Kind == "Alert" {
		return false
	}
	leadsThrough := func(path graph.Path) bool { return slices.Contains(path.Refs(), r) }
	return c.Graph.Object(r) == nil || slices.ContainsFunc(graph.Roots(c.Graph, operator), leadsThrough)
}

// deeperAlerted returns an object that has an alert of its own, and whose failure accounts for this alert.
// An operator's alert is not evidence there, as an operator is a finding of its own.
func deeperAlerted(p *diagnose.Pass, a *index.Alert) []index.Ref {
	about := a.Entry.Object
	if operator := byPrefix(restatedOperators, a.Name); operator != "" {
		return []index.Ref{facts.OperatorRef(operator)}
	}
	if about.Kind == "ClusterOperator" || about.Kind == "Alert" {
		return nil
	}
	var roots []index.Ref
	for _, path := range graph.Roots(p.Graph, about) {
		roots = append(roots, path[len(path)-1].To)
	}
	return roots
}
