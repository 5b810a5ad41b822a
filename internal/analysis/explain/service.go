package explain

import (
	"cmp"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
)

func explainService(a *account) {
	service := a.object
	selector := a.Value(service).Get("spec", "selector")
	switch a.health.Problem {
	case graph.ServiceNoPods:
		a.because("no pod has the labels of its selector, %s", pairs(selector))
		a.say("So it has no endpoints.")
		if pod := graph.MeantPod(a.Graph, service); pod != nil {
			explainNearMiss(a, selector, pod)
		}
		a.advise("Correct the selector, or the pods' labels: %s", Command(a.Graph, "edit", service))
	case graph.ServiceNoPort:
		pod := graph.PodsSelected(a.Graph, service.Namespace, selector)[0]
		port := graph.UnservedPorts(a.Graph, service, pod)[0]
		declared := graph.ContainerPorts(a.Value(pod.Ref).Get("spec"))
		a.because("its targetPort is %s/%s, but they have %s", graph.TargetPort(port).Text(), protocolOf(port),
			wordPorts(declared, "containerPort"))
		for _, listener := range announced(a, pod, "") {
			a.say("Pod %s logs that it listens on port %s.", pod.Name, listener[1])
		}
		if graph.TargetPort(port).Int() != 0 && len(a.Sentences) == 0 {
			a.Confidence = graph.Likely
			a.say("A container may listen on a port that it does not declare, so check that this one does not.")
		}
		for _, p := range declared {
			a.cite(pod.Ref, p, "A port of %s", pod.Short())
		}
		a.advise("Point it at the container's port: %s", Command(a.Graph, "edit", service))
	case graph.ServiceNoBalancer:
		explainBalancer(a)
	}
}

func explainNearMiss(a *account, selector *index.Value, pod *index.Pod) {
	labels, workload := graph.LabelsOf(a.Graph, pod.Ref), graph.WorkloadOf(a.Graph, pod.Ref)
	for _, pair := range selector.Each() {
		switch has := labels.Get(pair.Key()); {
		case has == nil:
			a.because("its selector wants the label %s=%s, which the pods of %s lack", pair.Key(), pair.Text(), Name(workload))
		case has.Text() != pair.Text():
			a.because("its selector wants %s=%s, but the pods of %s have %s=%s", pair.Key(), pair.Text(), Name(workload),
				has.Key(), has.Text())
		}
	}
	a.say("The selector does not match those pods, whose labels are %s.", pairs(labels))
	a.cite(pod.Ref, labels, "The labels of %s", pod.Short())
}

// explainStrayPods is for a Service that refuses some calls, as it also selects a workload that lacks its port.
func explainStrayPods(a *account, service index.Ref) {
	spec := a.Value(service).Get("spec")
	if len(spec.Each("selector")) == 0 {
		return
	}
	var serving, stray index.Ref
	for _, pod := range graph.PodsSelected(a.Graph, service.Namespace, spec.Get("selector")) {
		switch unserved := len(graph.UnservedPorts(a.Graph, service, pod)); {
		case !pod.Ready:
		case unserved == 0:
			serving = graph.WorkloadOf(a.Graph, pod.Ref)
		case unserved == len(spec.Each("ports")):
			stray = graph.WorkloadOf(a.Graph, pod.Ref)
		}
	}
	if serving.Name == "" || stray.Name == "" || serving == stray {
		return
	}
	a.Culprit, a.Confidence = service, graph.Likely
	a.because("%s also selects the pods of %s, which do not declare its port", Name(service), Name(stray))
	a.say("Its selector is %s, so only some calls reach %s.", pairs(spec.Get("selector")), Name(serving))
	a.cite(service, spec.Get("selector"), "The selector of %s", service.Short())
	a.advise("Add a label that only the right pods have: %s", Command(a.Graph, "edit", service))
}

func protocolOf(port *index.Value) string { return cmp.Or(port.Text("protocol"), "TCP") }

func wordPorts(ports []*index.Value, number string) string {
	var words []string
	for _, port := range ports {
		words = append(words, port.Text(number)+"/"+protocolOf(port)+prose.InBrackets(port.Text("name")))
	}
	return cmp.Or(prose.List(words), "no port of that name")
}

func explainBalancer(a *account) {
	if a.health.Message != "" {
		a.advise("Fix what the provider reports; it tries again by itself: %s", Command(a.Graph, "describe", a.object))
		return
	}
	a.because("nothing has answered its request for one")
	a.Confidence = graph.Likely
	if platform := a.Index.Cluster.Platform; strings.Contains(" None BareMetal VSphere Nutanix oVirt ", " "+platform+" ") {
		a.say("The platform %s has no load balancers of its own, so something such as MetalLB must provide them.", platform)
	}
	a.advise("See whether a controller serves Services of type LoadBalancer, and has addresses left.")
}

func explainRoute(a *account) {
	spec := a.Value(a.object).Get("spec")
	if a.health.Problem == graph.RouteNoRouter {
		explainShards(a)
		return
	}
	if a.health.Problem == graph.RouteWrongProtocol {
		explainTermination(a)
		return
	}
	if a.health.Problem == graph.RouteNoPort {
		service := index.RefTo("Service", a.object.Namespace, spec.Text("to", "name"))
		ports := a.Value(service).Each("spec", "ports")
		var offered []string
		for _, port := range ports {
			offered = append(offered, graph.TargetPort(port).Text()+prose.InBrackets(port.Text("name")))
		}
		a.because("its targetPort is %s, but the endpoints of Service %s have %s", spec.Text("port", "targetPort"),
			service.Name, prose.List(offered))
		a.say("A Route goes by the name of a Service's port, or by the number of the pods' port.")
		a.say("The router finds no endpoint for it, and answers 503.")
		a.cite(service, ports[0], "The ports of %s", service.Short())
		a.advise("Correct spec.port.targetPort: %s", Command(a.Graph, "edit", a.object))
		return
	}
	a.say("The router rejects it%s, and does not serve its host %s.", prose.InBrackets(a.health.Reason), spec.Text("host"))
	for _, other := range everywhere(a.Graph, "Route") {
		if other != a.object && a.Value(other).Text("spec", "host") == spec.Text("host") &&
			a.Created(other) <= a.Created(a.object) {
			a.say("The older Route %s of namespace %s has that host.", other.Name, other.Namespace)
		}
	}
}

func explainTermination(a *account) {
	pod, probe := graph.ProbeAgainstRoute(a.Graph, a.object)
	termination := a.Value(a.object).Get("spec", "tls", "termination")
	sent, served, fitting := "TLS", "plain HTTP", "edge"
	if probe.Text("scheme") == "HTTPS" {
		sent, served, fitting = served, sent, "reencrypt or passthrough"
	}
	a.because("with %s termination the router sends %s, but port %s serves %s", cmp.Or(termination.Text(), "no TLS"),
		sent, probe.Text("port"), served)
	a.say("The readiness probe of pod %s succeeds on that port by %s.", pod.Name, cmp.Or(probe.Text("scheme"), "HTTP"))
	a.Confidence = graph.Likely // a few servers take both on one port
	a.cite(pod, cmp.Or(probe.Get("scheme"), probe.Get("port")), "The probe of %s", pod.Short())
	a.advise("Set spec.tls.termination to %s: %s", fitting, Command(a.Graph, "edit", a.object))
}

func explainShards(a *account) {
	for _, controller := range graph.ShardsWithout(a.Graph, a.object) {
		for _, name := range []string{"routeSelector", "namespaceSelector"} {
			selector := a.Value(controller).Get("spec", name)
			if selector == nil {
				continue
			}
			if a.Culprit.Name == "" || controller.Name == "default" {
				a.Culprit = controller
				a.because("the %s of IngressController %s does not match its labels", name, controller.Name)
			}
			a.say("IngressController %s admits only what its %s selects: %s.", controller.Name, name, some(flatten(selector)))
			a.cite(controller, selector, "The %s of %s", name, controller.Short())
		}
	}
	a.advise("Label the Route or its namespace for a router, or widen the selector.")
}
