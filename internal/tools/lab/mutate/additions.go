package mutate

import (
	"fmt"
	"math/rand/v2"
	"regexp"
)

// addition makes a policy, a quota or a limit range out of random parts, or returns the zero Change if its name is taken.
func addition(r *rand.Rand, objects []Object) Change {
	version, kind, spec := "v1", Choose(r, "NetworkPolicy", "NetworkPolicy", "ResourceQuota", "LimitRange"), Object{}
	memory := fmt.Sprint(16<<r.IntN(7), "Mi")
	switch kind {
	case "NetworkPolicy":
		version, spec = "networking.k8s.io/v1", policy(r, objects)
	case "ResourceQuota":
		spec["hard"] = Choose(r, Object{"pods": fmt.Sprint(1 + r.IntN(8))}, Object{Choose(r, "limits.memory", "requests.memory"): memory},
			Object{"requests.cpu": fmt.Sprint(10<<r.IntN(5), "m")})
	case "LimitRange":
		spec["limits"] = []any{Object{"type": "Container", Choose(r, "max", "min", "default"): Object{"memory": fmt.Sprint(8<<r.IntN(5), "Mi")}}}
	}
	added := Object{"apiVersion": version, "kind": kind, "spec": spec, "metadata": Object{"name": Choose(r, "baseline", "tenant", "standard", "platform")}}
	for _, o := range objects {
		if ID(o) == ID(added) {
			return Change{}
		}
	}
	return Change{Kind: "object added", After: added}
}

// policy is built from the application's own selectors and ports.
func policy(r *rand.Rand, objects []Object) Object {
	selectors, ports := []any{Object{}}, []any{443}
	for _, o := range objects {
		for _, f := range editable(o) {
			if _, number := f.value.(int); number && (f.key() == "port" || f.key() == "targetPort") {
				ports = append(ports, f.value)
			} else if f.path.String() == "spec.selector.matchLabels" {
				selectors = append(selectors, Object{"matchLabels": f.value})
			}
		}
	}
	way := Choose(r, [3]string{"Ingress", "ingress", "from"}, [3]string{"Egress", "egress", "to"})
	spec, rule := Object{"podSelector": Choose(r, selectors...), "policyTypes": []any{way[0]}}, Object{}
	if r.IntN(2) == 0 {
		rule[way[2]] = []any{Object{"podSelector": Choose(r, selectors...)}}
	}
	if r.IntN(2) == 0 {
		rule["ports"] = []any{Object{"port": Choose(r, ports...)}}
	}
	if len(rule) > 0 {
		spec[way[1]] = []any{rule}
	}
	return spec
}

// Taint returns a change that taints a node. It reaches every namespace, so Pick never makes it.
func Taint(r *rand.Rand, node string) Change {
	taint := Object{
		"key": Choose(r, "dedicated", "maintenance", "example.com/pool"), "value": Choose(r, "gpu", "batch", "true"),
		"effect": Choose(r, "NoSchedule", "NoExecute"),
	}
	before := Object{"apiVersion": "v1", "kind": "Node", "metadata": Object{"name": node}, "spec": Object{}}
	return Change{
		Kind:    "taint added",
		Before:  before,
		After:   with(before, []any{"spec", "taints"}, []any{taint}),
		Path:    "spec.taints",
		Pattern: anyOf(regexp.QuoteMeta("spec.taints") + `(?:\[.*)?`),
		Now:     fmt.Sprintf("%s=%s:%s", taint["key"], taint["value"], taint["effect"]),
	}
}
