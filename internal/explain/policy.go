package explain

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/graph"
	"inquest/internal/prose"
)

// A direction is one side of a NetworkPolicy, by the names of its fields.
type direction struct{ policyType, rules, peers string }

var (
	ingress = direction{policyType: "Ingress", rules: "ingress", peers: "from"}
	egress  = direction{policyType: "Egress", rules: "egress", peers: "to"}
)

// explainIngressPolicy reports whether the policies of a called pod keep the caller out.
func explainIngressPolicy(a *account, target index.Ref, port string) bool {
	callee := podBehind(a, target)
	blocking := blockingPolicies(a, ingress, callee, a.object, targetPorts(a, target, port))
	if len(blocking) == 0 {
		return false
	}
	blame(a, blocking, ingress)
	a.because("NetworkPolicy %s of namespace %s blocks the traffic to %s", prose.List(names(blocking)), callee.Namespace,
		Name(target))
	a.say("The pods there are ready, but no ingress rule allows this caller on that port.")
	return true
}

// explainRoutersShutOut is for a Route that answers 503 though its pods are ready.
func explainRoutersShutOut(a *account, route index.Ref) {
	routers := graph.PodsOf(a.Graph, index.RefTo("Deployment", "openshift-ingress", "router-default"))
	if len(routers) == 0 || a.Health(route).State != graph.Healthy {
		return
	}
	callee := podBehind(a, index.RefTo("Service", route.Namespace, a.Value(route).Text("spec", "to", "name")))
	if blocking := blockingPolicies(a, ingress, callee, routers[0].Ref, nil); len(blocking) > 0 {
		blame(a, blocking, ingress)
		a.because("NetworkPolicy %s of namespace %s keeps the routers from the pods of %s", prose.List(names(blocking)),
			route.Namespace, Name(route))
		a.say("Those pods are ready, but no policy that selects them admits openshift-ingress.")
	}
}

// explainEgressPolicy reports whether the caller's own policies keep it from a target, which is empty for the outside.
func explainEgressPolicy(a *account, target index.Ref, port string) bool {
	ports, what := targetPorts(a, target, port), "the outside"
	if target.Kind == "Namespace" {
		// The cluster's DNS pods listen on 5353, and a policy sees the port after the Service has rewritten it.
		ports, what = []string{"5353", "dns"}, "the cluster's DNS, whose pods listen on port 5353"
		target = index.RefTo("Pod", target.Name, "")
		if pods := graph.PodsOf(a.Graph, index.RefTo("DaemonSet", target.Namespace, "dns-default")); len(pods) > 0 {
			target = pods[0].Ref
		}
	} else if target.Name != "" {
		what, target = Name(target), podBehind(a, target)
	}
	blocking := blockingPolicies(a, egress, a.object, target, ports)
	if len(blocking) == 0 {
		return false
	}
	blame(a, blocking, egress)
	a.because("NetworkPolicy %s blocks its egress to %s", prose.List(names(blocking)), what)
	a.say("Once a policy selects a pod for egress, all that no rule allows is denied.")
	return true
}

func blame(a *account, policies []index.Ref, d direction) {
	a.Mend, a.Doubt = policies[0], graph.Likely
	for _, policy := range policies {
		spec := a.Value(policy).Get("spec")
		a.cite(policy, cmp.Or(spec.Get(d.rules), spec), "All that %s allows", policy.Short())
	}
	a.advise("Add a rule that allows it: %s", Command(a.Graph, "describe", policies[0]))
}

// podBehind returns a pod of a Service, or else r.
func podBehind(a *account, r index.Ref) index.Ref {
	if pods := graph.PodsSelected(a.Graph, r.Namespace, a.Value(r).Get("spec", "selector")); r.Kind == "Service" &&
		len(pods) > 0 {
		return pods[0].Ref
	}
	return r
}

// targetPorts returns the ways to write the port that a call ends at. It is empty where that is not known.
func targetPorts(a *account, target index.Ref, port string) []string {
	for _, p := range a.Value(target).Each("spec", "ports") {
		if p.Text("port") == port {
			port = graph.TargetPort(p).Text()
			break
		}
	}
	for _, p := range graph.ContainerPorts(a.Value(podBehind(a, target)).Get("spec")) {
		if p.Text("name") == port || p.Text("containerPort") == port {
			return []string{p.Text("name"), p.Text("containerPort")}
		}
	}
	return slices.DeleteFunc([]string{port}, func(s string) bool { return s == "" })
}

// blockingPolicies returns the policies that select a pod for a direction, unless one of them allows the peer.
func blockingPolicies(a *account, d direction, pod, peer index.Ref, ports []string) (selecting []index.Ref) {
	if pod.Kind != "Pod" || a.Object(pod) == nil || a.Value(pod).Bool("spec", "hostNetwork") {
		return nil
	}
	for _, policy := range a.OfKind("networking.k8s.io", "NetworkPolicy", pod.Namespace) {
		spec := a.Value(policy).Get("spec")
		types := texts(spec.Each("policyTypes"))
		applies := slices.Contains(types, d.policyType) || len(types) == 0 && (d == ingress || spec.Get(d.rules) != nil)
		if !applies || !graph.Selects(spec.Get("podSelector"), graph.LabelsOf(a.Graph, pod)) {
			continue
		}
		for _, rule := range spec.Each(d.rules) {
			peers := rule.Each(d.peers)
			takesIn := func(item *index.Value) bool { return isPeer(a, item, pod.Namespace, peer) }
			if allowsPort(rule, ports) && (len(peers) == 0 || slices.ContainsFunc(peers, takesIn)) {
				return nil
			}
		}
		selecting = append(selecting, policy)
	}
	return selecting
}

func allowsPort(rule *index.Value, ports []string) bool {
	return len(ports) == 0 || len(rule.Each("ports")) == 0 ||
		slices.ContainsFunc(rule.Each("ports"), func(p *index.Value) bool {
			return p.Get("port") == nil || p.Get("endPort") != nil || slices.Contains(ports, p.Text("port"))
		})
}

// isPeer reports whether an item of a rule may take in a pod. What the archive cannot tell counts as allowed.
func isPeer(a *account, item *index.Value, namespace string, peer index.Ref) bool {
	if item.Get("ipBlock") != nil || peer.Kind == "" {
		return item.Get("ipBlock") != nil
	}
	if peer.Namespace == "" || a.Value(peer).Bool("spec", "hostNetwork") {
		// The API servers call from the host's network, which policies see as a namespace of its own.
		selector := item.Get("namespaceSelector")
		host := index.RefTo("Namespace", "", "openshift-host-network")
		if a.Object(host) != nil {
			return selector != nil && graph.Selects(selector, graph.LabelsOf(a.Graph, host))
		}
		wanted := pairs(selector.Get("matchLabels"))
		return selector != nil && (wanted == "" || strings.Contains(wanted, "host-network") ||
			strings.Contains(wanted, "policy-group"))
	}
	theirs := index.RefTo("Namespace", "", peer.Namespace)
	if selector := item.Get("namespaceSelector"); selector == nil && peer.Namespace != namespace {
		return false
	} else if selector != nil && a.Object(theirs) != nil && !graph.Selects(selector, graph.LabelsOf(a.Graph, theirs)) {
		return false
	}
	return a.Object(peer) == nil || graph.Selects(item.Get("podSelector"), graph.LabelsOf(a.Graph, peer))
}
