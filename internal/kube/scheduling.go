package kube

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
)

// Containers returns the init containers of a pod's spec, and then the others.
func Containers(spec *index.Value) []*index.Value {
	return slices.Concat(spec.Each("initContainers"), spec.Each("containers"))
}

// TaintText gives a taint as key=value:effect.
func TaintText(taint *index.Value) string {
	return strings.TrimSuffix(taint.Text("key")+"="+taint.Text("value"), "=") + ":" + taint.Text("effect")
}

// Tolerates reports whether a pod's spec has a toleration for a taint.
func Tolerates(spec, taint *index.Value) bool {
	return slices.ContainsFunc(spec.Each("tolerations"), func(t *index.Value) bool {
		if effect := t.Text("effect"); effect != "" && effect != taint.Text("effect") {
			return false
		}
		if t.Text("operator") == "Exists" {
			return t.Text("key") == "" || t.Text("key") == taint.Text("key")
		}
		return t.Text("key") == taint.Text("key") && t.Text("value") == taint.Text("value")
	})
}

// UnmetRequirement returns a requirement of a NodeSelector that a node fails, or nil if the node meets one of its terms.
func UnmetRequirement(selector *index.Value, node string, nodeLabels *index.Value) (unmet *index.Value) {
	failsLabels := func(e *index.Value) bool {
		requirement, err := requirementOf(e)
		return err != nil || !requirement.Matches(labelsIn{nodeLabels})
	}
	failsName := func(e *index.Value) bool {
		return slices.Contains(Texts(e.Get("values")), node) != (e.Text("operator") == "In")
	}
	for _, term := range selector.Each("nodeSelectorTerms") {
		failed := cmp.Or(first(term.Each("matchExpressions"), failsLabels), first(term.Each("matchFields"), failsName))
		if failed == nil {
			return nil
		}
		unmet = cmp.Or(unmet, failed)
	}
	return unmet
}

func first(values []*index.Value, accept func(*index.Value) bool) *index.Value {
	if i := slices.IndexFunc(values, accept); i >= 0 {
		return values[i]
	}
	return nil
}

// A HostPort is a port that a pod takes on its node.
type HostPort struct {
	// IP is "" for all of the node's addresses.
	IP, Protocol string
	Port         int
	Field        *index.Value
}

// HostPorts returns those of a pod's containers and sidecars. On the host's network, every declared port is one.
func HostPorts(spec *index.Value) (ports []HostPort) {
	sidecars := slices.DeleteFunc(slices.Clone(spec.Each("initContainers")), func(c *index.Value) bool { return !IsSidecar(c) })
	for _, container := range append(sidecars, spec.Each("containers")...) {
		for _, port := range container.Each("ports") {
			field := port.Get("hostPort")
			if field == nil && spec.Bool("hostNetwork") {
				field = port.Get("containerPort")
			}
			if field.Int() > 0 {
				ports = append(ports, HostPort{strings.TrimPrefix(port.Text("hostIP"), "0.0.0.0"), Protocol(port), field.Int(), field})
			}
		}
	}
	return ports
}

// Conflicts reports whether two pods with these ports cannot share a node.
func (p HostPort) Conflicts(other HostPort) bool {
	return p.Port == other.Port && p.Protocol == other.Protocol && (p.IP == "" || other.IP == "" || p.IP == other.IP)
}

// Protocol returns that of a port of a container, Service or policy.
func Protocol(port *index.Value) string { return cmp.Or(port.Text("protocol"), "TCP") }

// AffinityNamespaces returns where a pod affinity term looks for pods. all lists the cluster's namespaces, with their labels.
func AffinityNamespaces(term *index.Value, own string, all func() map[string]*index.Value) []string {
	names := Texts(term.Get("namespaces"))
	selector := term.Get("namespaceSelector")
	if selector == nil && len(names) == 0 {
		return []string{own}
	}
	if selector != nil {
		for name, labels := range all() {
			if Selects(selector, labels) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
