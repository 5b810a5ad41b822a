// Package facts reads from a cluster what rules of several areas need to know.
package facts

import (
	"cmp"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/message"
)

// RotatorOf names the operator that renews c. That is its signer's, wherever the Secret lies.
func RotatorOf(p *diagnose.Pass, c *index.Certificate) string {
	if namespace, _, ok := strings.Cut(c.Issuer, "_"); ok && p.OperatorOf(index.RefTo("Namespace", "", namespace)) != "" {
		return p.OperatorOf(index.RefTo("Namespace", "", namespace))
	}
	if message.HasAny(c.Issuer, "kube-control-plane-signer", "kube-apiserver", "aggregator") {
		return "kube-apiserver"
	}
	return p.OperatorOf(c.Ref)
}

// An UnhealthyCondition is a condition by which an operator says that it is degraded or unavailable.
type UnhealthyCondition struct {
	Operator *index.Operator
	*index.Condition
}

// State is "unavailable" or "degraded".
func (c UnhealthyCondition) State() string {
	if c.Type == "Available" {
		return "unavailable"
	}
	return "degraded"
}

// UnhealthyConditionsOf returns those of one operator, Available first.
func UnhealthyConditionsOf(op *index.Operator) (list []UnhealthyCondition) {
	if c := op.Conditions.Get("Available"); c.Is(index.False) {
		list = append(list, UnhealthyCondition{Operator: op, Condition: c})
	}
	if c := op.Degraded(); c.Is(index.True) {
		list = append(list, UnhealthyCondition{Operator: op, Condition: c})
	}
	return list
}

// UnhealthyConditions returns those of all operators that hold one of the lower-case fragments.
func UnhealthyConditions(p *diagnose.Pass, fragments ...string) (list []UnhealthyCondition) {
	for _, op := range p.Operators {
		for _, c := range UnhealthyConditionsOf(op) {
			if message.HasAny(c.Reason+" "+c.Message, fragments...) {
				list = append(list, c)
			}
		}
	}
	return list
}

// CiteUnhealthy quotes the line of the condition that holds one of the fragments.
func CiteUnhealthy(f *diagnose.Finding, c UnhealthyCondition, fragments ...string) {
	f.Quote(c.Entry, cmp.Or(message.LineWith(c.Message, fragments...), c.Message, c.Reason, c.Type), "%s is %s=%s",
		c.Operator.Short(), c.Type, c.Status)
}

// IsOperatorPod reports whether r is an operator's own pod.
func IsOperatorPod(r index.Ref) bool {
	return r.Kind == "Pod" && strings.HasSuffix(r.Namespace, "-operator") && strings.Contains(r.Name, "operator")
}

// OptionalOperators can be away without taking workloads or the API with them.
var OptionalOperators = []string{"insights", "openshift-samples", "marketplace"}
