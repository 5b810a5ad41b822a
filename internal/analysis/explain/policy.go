package explain

import (
	"cmp"
	"strconv"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

// explainIngressPolicy reports whether the policies of a called pod keep the caller out.
func explainIngressPolicy(a *account, target index.Ref, port string) bool {
	callee := podBehind(a, target)
	blocking := blockingPolicies(a, kube.Ingress, callee, a.object, targetPort(a, target, port))
	if len(blocking) == 0 {
		return false
	}
	blame(a, blocking, kube.Ingress)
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
	if blocking := blockingPolicies(a, kube.Ingress, callee, routers[0].Ref, kube.Port{Protocol: "TCP"}); len(blocking) > 0 {
		blame(a, blocking, kube.Ingress)
		a.because("NetworkPolicy %s of namespace %s keeps the routers from the pods of %s", prose.List(names(blocking)),
			route.Namespace, Name(route))
		a.say("Those pods are ready, but no policy that selects them admits openshift-ingress.")
	}
}

// explainEgressPolicy reports whether the caller's own policies keep it from a target, which is empty for the outside.
func explainEgressPolicy(a *account, target index.Ref, port string) bool {
	ports, what := targetPort(a, target, port), "the outside"
	if target.Kind == "Namespace" {
		// The cluster's DNS pods listen on 5353, and a policy sees the port after the Service has rewritten it.
		ports, what = kube.Port{Protocol: "UDP", Name: "dns", Number: 5353}, "the cluster's DNS, whose pods listen on port 5353"
		target = index.RefTo("Pod", target.Name, "")
		if pods := graph.PodsOf(a.Graph, index.RefTo("DaemonSet", target.Namespace, "dns-default")); len(pods) > 0 {
			target = pods[0].Ref
		}
	} else if target.Name != "" {
		what, target = Name(target), podBehind(a, target)
	}
	blocking := blockingPolicies(a, kube.Egress, a.object, target, ports)
	if len(blocking) == 0 {
		return false
	}
	blame(a, blocking, kube.Egress)
	a.because("NetworkPolicy %s blocks its egress to %s", prose.List(names(blocking)), what)
	a.say("Once a policy selects a pod for egress, all that no rule allows is denied.")
	return true
}

func blame(a *account, policies []index.Ref, d kube.Direction) {
	a.Culprit, a.Confidence = policies[0], graph.Likely
	for _, policy := range policies {
		spec := a.Value(policy).Get("spec")
		a.cite(policy, cmp.Or(spec.Get(d.Rules), spec), "All that %s allows", policy.Short())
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

// targetPort returns the port that a call ends at, as far as that is known.
func targetPort(a *account, target index.Ref, port string) kube.Port {
	protocol := "TCP"
	if p := kube.Find(a.Value(target).Get("spec", "ports"), "port", port); p != nil {
		port, protocol = graph.TargetPort(p).Text(), kube.Protocol(p)
	}
	for _, p := range graph.ContainerPorts(a.Value(podBehind(a, target)).Get("spec")) {
		if p.Text("name") == port || p.Text("containerPort") == port {
			return kube.Port{Protocol: protocol, Name: p.Text("name"), Number: p.Int("containerPort")}
		}
	}
	number, _ := strconv.Atoi(port) // a name that no container has leaves the port unknown
	return kube.Port{Protocol: protocol, Number: number}
}

// blockingPolicies returns the policies that select a pod for a direction, unless one of them allows the peer.
func blockingPolicies(a *account, d kube.Direction, pod, other index.Ref, port kube.Port) (selecting []index.Ref) {
	if pod.Kind != "Pod" || a.Object(pod) == nil || a.Value(pod).Bool("spec", "hostNetwork") {
		return nil
	}
	peer := kube.Peer{NamespaceName: other.Namespace, Pod: a.Value(other), IP: a.Value(other).Text("status", "podIP")}
	if peer.HostNetwork = other.Kind != "" && other.Namespace == "" || peer.Pod.Bool("spec", "hostNetwork"); peer.HostNetwork {
		peer.NamespaceName = "openshift-host-network"
	}
	peer.Namespace = a.Value(index.RefTo("Namespace", "", peer.NamespaceName))
	for _, policy := range a.OfKind("networking.k8s.io", "NetworkPolicy", pod.Namespace) {
		spec := a.Value(policy).Get("spec")
		if !kube.Isolates(spec, d, graph.LabelsOf(a.Graph, pod)) {
			continue
		}
		if kube.Admits(spec, d, pod.Namespace, peer, port) {
			return nil
		}
		selecting = append(selecting, policy)
	}
	return selecting
}
