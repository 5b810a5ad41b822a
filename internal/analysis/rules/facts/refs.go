package facts

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/base/prose"
)

// InNamespace chooses the logs of one namespace.
func InNamespace(namespace string) func(*index.Log) bool {
	return func(log *index.Log) bool { return log.Object.Namespace == namespace }
}

// NodeRef refers to a Node.
func NodeRef(name string) index.Ref { return index.RefTo("Node", "", name) }

// PoolRef refers to a MachineConfigPool.
func PoolRef(name string) index.Ref { return index.RefTo("MachineConfigPool", "", name) }

// ConfigRef refers to a MachineConfig.
func ConfigRef(name string) index.Ref { return index.RefTo("MachineConfig", "", name) }

// OperatorRef refers to a ClusterOperator.
func OperatorRef(name string) index.Ref { return index.RefTo("ClusterOperator", "", name) }

// The namespaces whose logs rules read.
const (
	MCONamespace      = "openshift-machine-config-operator"
	EtcdNamespace     = "openshift-etcd"
	ApproverNamespace = "openshift-cluster-machine-approver"
)

// BlameFirst moves the subjects of some kinds to the front, in that order. The first is the thing to fix.
func BlameFirst(f *diagnose.Finding, kinds ...string) {
	rank := func(r index.Ref) int {
		if i := slices.Index(kinds, r.Kind); i >= 0 {
			return i
		}
		return len(kinds)
	}
	slices.SortStableFunc(f.Subjects, func(a, b index.Ref) int { return rank(a) - rank(b) })
}

// InNamespaces words where a finding's subjects are, for its title: " in shop", or "" where none has a namespace.
func InNamespaces(f *diagnose.Finding) string {
	var namespaces []string
	for _, r := range f.Subjects {
		if r.Namespace != "" {
			namespaces = append(namespaces, r.Namespace)
		}
	}
	slices.Sort(namespaces)
	switch namespaces = slices.Compact(namespaces); {
	case len(namespaces) == 0:
		return ""
	case len(namespaces) > 2:
		return " in " + prose.Count(len(namespaces), "namespace")
	}
	return " in " + prose.List(namespaces)
}

// Subject is prose.Subject for a finding's subjects of one kind, with their namespace: "Pod web in shop fails".
func Subject(f *diagnose.Finding, kind, one, many string) string {
	in := InNamespaces(f) + " "
	return prose.Capitalized(prose.Subject(f.Names(kind), strings.ToLower(kind), strings.TrimSpace(in+one), strings.TrimSpace(in+many)))
}
