package graph

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/kube"
)

func serviceHealth(g *Graph, o *index.Object) Health {
	v := g.Value(o.Ref)
	if v.Text("spec", "type") == "LoadBalancer" && len(v.Each("status", "loadBalancer", "ingress")) == 0 &&
		len(v.Each("spec", "externalIPs")) == 0 {
		h := Health{
			Since:    o.Created,
			Earliest: o.Created,
			Problem:  ServiceNoBalancer,
			Origin:   o.Origin.At(v.Get("spec", "type")),
		}
		return g.clock.await(
			h.quoting(g.lastWarning(o.Ref, func(e *index.Entry) bool { return !strings.Contains(e.Reason, "Endpoint") })),
		)
	}
	if warning := g.lastWarning(
		o.Ref,
		func(e *index.Entry) bool { return g.Index.Ongoing(e.End) && strings.Contains(e.Reason, "LoadBalancer") },
	); warning != nil {
		return g.clock.await(fromEntry(warning, ServiceBalancerStale))
	}
	selector := v.Get("spec", "selector")
	if v.Text("spec", "type") == "ExternalName" {
		return Health{State: Healthy}
	}
	if len(selector.Each()) == 0 {
		return selectorlessHealth(g, o)
	}
	pods := PodsSelected(g, o.Namespace, selector)
	if len(pods) == 0 {
		return emptyServiceHealth(g, o, selector)
	}
	h := Health{State: Progressing, Problem: ServiceNotReady, Latent: true, Origin: o.Origin.At(selector)}
	for _, pod := range pods {
		health := g.Health(pod.Ref)
		if health.State < Progressing {
			return portHealth(g, o, pod)
		}
		h.State, h.Since = max(h.State, health.State), max(h.Since, health.Since)
	}
	return h
}

// selectorlessHealth finds fault where nothing else gives a user's Service endpoints, and a workload has its name.
func selectorlessHealth(g *Graph, o *index.Object) Health {
	if InPlatform(o.Namespace) || MeantPod(g, o.Ref) == nil || HasEndpoints(g, o.Ref) {
		return Health{State: Healthy}
	}
	return g.clock.awaitUndated(Health{Since: o.Created, Problem: ServiceNoPods})
}

// HasEndpoints reports whether a Service leads to an address that still has its pod, or to one of no pod, or may do so.
func HasEndpoints(g *Graph, service index.Ref) bool {
	endpoints, found, _ := kube.EndpointsOf(g.Index, service) // an object that cannot be read is listed elsewhere
	return !found && !g.Index.Collected(g.Index.Kind("Endpoints"), service.Namespace) || slices.ContainsFunc(endpoints, func(e kube.Endpoint) bool {
		return e.Pod == "" || g.Health(index.RefTo("Pod", service.Namespace, e.Pod)).State != Missing
	})
}

// emptyServiceHealth is for a Service that selects no pod. Left-over Services are common, so it is a fault of its own only
// where it is new, or nearly selects the pods of the workload that it belongs to.
func emptyServiceHealth(g *Graph, o *index.Object, selector *index.Value) Health {
	h := Health{Since: o.Created, Problem: ServiceNoPods, Latent: true, Origin: o.Origin.At(selector)}
	if workloads := WorkloadsSelected(g, o.Namespace, selector); len(workloads) > 0 {
		if h.State = g.Health(
			workloads[0],
		).State; h.State < Progressing { // it is scaled to zero, or its pods were not collected
			return Health{State: h.State}
		}
		h.Problem, h.Since = ServiceNotReady, g.Health(workloads[0]).Since
		return h
	}
	meant := MeantPod(g, o.Ref)
	if meant == nil && !g.Index.Collected(g.Index.Kind("Pod"), o.Namespace) {
		return Health{}
	}
	h = g.clock.awaitUndated(h)
	_, lost := LostWorkload(g, o.Ref)
	h.Latent = meant == nil && !lost && (InPlatform(o.Namespace) || o.Owner != nil || g.clock.lasted(o.Created, time.Hour))
	return h
}

// LostWorkload returns the user's workload that a Service was for, and that only events of the last hour still tell of.
func LostWorkload(g *Graph, service index.Ref) (index.Ref, bool) {
	for _, name := range append([]string{service.Name}, kube.Texts(g.Value(service).Get("spec", "selector"))...) {
		for _, kind := range []string{"StatefulSet", "DaemonSet", "Deployment"} {
			r := index.RefTo(kind, service.Namespace, name)
			if told := g.Index.EntriesOf(
				r,
			); len(told) > 0 && g.Object(r) == nil && !InPlatform(r.Namespace) &&
				!g.clock.lasted(told[len(told)-1].End, time.Hour) {
				return r, true
			}
		}
	}
	return index.Ref{}, false
}

// WorkloadsSelected returns the workloads whose template a selector takes in.
func WorkloadsSelected(g *Graph, namespace string, selector *index.Value) (workloads []index.Ref) {
	for _, kind := range servingKinds {
		for _, r := range g.inNamespace(index.RefTo(kind, namespace, "")) {
			if kube.Selects(selector, g.Value(r).Get("spec", "template", "metadata", "labels")) {
				workloads = append(workloads, r)
			}
		}
	}
	return workloads
}

// servingKinds are the workloads that Services are made for.
var servingKinds = []string{"Deployment", "StatefulSet", "DaemonSet", "DeploymentConfig"}

func bareName(service index.Ref) string {
	return strings.TrimSuffix(strings.TrimSuffix(service.Name, "-svc"), "-service")
}

// Namesake returns the workload that has a Service's name, or no Ref.
func Namesake(g *Graph, service index.Ref) index.Ref {
	for _, kind := range servingKinds {
		if r := index.RefTo(kind, service.Namespace, bareName(service)); g.Object(r) != nil || len(g.owned[r]) > 0 {
			return r
		}
	}
	return index.Ref{}
}

// MeantPod returns a ready pod that a Service without pods seems to be for, or nil: one of the workload of its name,
// or one that has all of the selector's labels but one, and that no other Service selects.
func MeantPod(g *Graph, service index.Ref) *index.Pod {
	for _, pod := range PodsOf(g, Namesake(g, service)) {
		if pod.Ready {
			return pod
		}
	}
	selector := g.Value(service).Each("spec", "selector")
	for _, r := range g.OfKind("", "Pod", service.Namespace) {
		labels, matching := LabelsOf(g, r), 0
		for _, pair := range selector {
			if labels.Text(pair.Key()) == pair.Text() {
				matching++
			}
		}
		near := matching > 0 && matching == len(selector)-1 || strings.HasPrefix(r.Name, bareName(service)+"-")
		if pod := g.Index.Pod(r); near && pod != nil && pod.Ready && (pod.Owner == nil || pod.Owner.Kind != "Job") && !IsServed(g, r) {
			return pod
		}
	}
	return nil
}

// IsServed reports whether any Service selects a pod.
func IsServed(g *Graph, pod index.Ref) bool {
	return slices.ContainsFunc(g.OfKind("", "Service", pod.Namespace), func(service index.Ref) bool {
		selector := g.Value(service).Get("spec", "selector")
		return len(selector.Each()) > 0 && kube.Selects(selector, LabelsOf(g, pod))
	})
}

// portHealth sets a Service's ports against those of one of its pods. A container may serve a port that it
// does not declare, so a number is held against a Service only where none of its ports is declared and others are.
func portHealth(g *Graph, o *index.Object, pod *index.Pod) Health {
	ports, declared := g.Value(o.Ref).Each("spec", "ports"), ContainerPorts(g.Value(pod.Ref).Get("spec"))
	unserved := UnservedPorts(g, o.Ref, pod)
	if len(unserved) == 0 {
		return Health{State: Healthy}
	}
	target := TargetPort(unserved[0])
	byName := target.Int() == 0
	if !byName && (len(declared) == 0 || g.Value(o.Ref).Text("spec", "clusterIP") == "None") {
		return Health{State: Healthy}
	}
	if !byName && (len(unserved) < len(ports) || InPlatform(o.Namespace)) {
		return Health{State: Healthy}
	}
	h := g.clock.awaitUndated(Health{Since: o.Created, Problem: ServiceNoPort, Origin: o.Origin.At(target)})
	h.Latent = len(unserved) < len(ports) || InPlatform(o.Namespace)
	return h
}

// TargetPort returns the field that says where one port of a Service leads.
func TargetPort(port *index.Value) *index.Value {
	return cmp.Or(port.Get("targetPort"), port.Get("port"))
}

// ContainerPorts returns the ports that the containers of a pod's spec declare.
func ContainerPorts(spec *index.Value) (ports []*index.Value) {
	for _, container := range kube.Containers(spec) {
		ports = append(ports, container.Each("ports")...)
	}
	return ports
}

// UnservedPorts returns the ports of a Service that a pod does not declare, by name or number, with the same protocol.
func UnservedPorts(g *Graph, service index.Ref, pod *index.Pod) (unserved []*index.Value) {
	declared := ContainerPorts(g.Value(pod.Ref).Get("spec"))
	for _, port := range g.Value(service).Each("spec", "ports") {
		target := TargetPort(port).Text()
		serves := func(p *index.Value) bool {
			sameProtocol := cmp.Or(p.Text("protocol"), "TCP") == cmp.Or(port.Text("protocol"), "TCP")
			return sameProtocol && (p.Text("name") == target || p.Text("containerPort") == target)
		}
		if !slices.ContainsFunc(declared, serves) {
			unserved = append(unserved, port)
		}
	}
	return unserved
}

func serviceNeeds(n *needList) {
	selector := n.value.Get("spec", "selector")
	if len(selector.Each()) == 0 {
		return
	}
	problem := n.Health(n.from).Problem
	irrelevant := problem != NoProblem && problem != ServiceNotReady
	pods := PodsSelected(n.Graph, n.from.Namespace, selector)
	for _, pod := range pods {
		n.add(pod.Ref, "selects", selector).Irrelevant = irrelevant
	}
	if len(pods) == 0 {
		for _, workload := range WorkloadsSelected(n.Graph, n.from.Namespace, selector) {
			n.add(workload, "selects the pods of", selector).Irrelevant = irrelevant
		}
	}
}
