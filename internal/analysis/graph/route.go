package graph

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/kube"
)

func routeHealth(g *Graph, o *index.Object) Health {
	if h, troubled := troubledHealth(g, o); troubled {
		return h
	}
	v := g.Value(o.Ref)
	service := index.RefTo("Service", o.Namespace, v.Text("spec", "to", "name"))
	if service.Name == "" {
		return Health{}
	}
	// A router that stops selecting a Route leaves its status as it was. Others may be served by what is no
	// IngressController.
	if (len(v.Each("status", "ingress")) == 0 || InPlatform(o.Namespace)) && len(ShardsWithout(g, o.Ref)) > 0 {
		return g.clock.awaitUndated(Health{Since: o.Created, Problem: RouteNoRouter})
	}
	if port := v.Get("spec", "port", "targetPort"); port != nil && g.Object(service) != nil {
		has := func(p *index.Value) bool {
			return p.Text("name") == port.Text() || port.Int() != 0 &&
				(TargetPort(p).Int() == 0 || TargetPort(p).Int() == port.Int())
		}
		if ports := g.Value(service).Each("spec", "ports"); len(ports) > 0 && !slices.ContainsFunc(ports, has) {
			return g.clock.awaitUndated(Health{Since: o.Created, Problem: RouteNoPort, Origin: o.Origin.At(port)})
		}
	}
	if _, probe := ProbeAgainstRoute(g, o.Ref); probe != nil {
		return g.clock.awaitUndated(Health{Since: o.Created, Problem: RouteWrongProtocol, Origin: o.Origin.At(v.Get("spec", "tls"))})
	}
	// The platform's operators speak for their own Routes.
	return backendHealth(g, o, service, RouteNoBackend, InPlatform(o.Namespace))
}

// ProbeAgainstRoute returns a ready pod behind a Route, and its readiness probe, if that probe succeeds by the other
// protocol than the router uses on the same port: plain HTTP against TLS, or the reverse.
func ProbeAgainstRoute(g *Graph, route index.Ref) (index.Ref, *index.Value) {
	spec := g.Value(route).Get("spec")
	service := g.Value(index.RefTo("Service", route.Namespace, spec.Text("to", "name"))).Get("spec")
	ports, wanted := service.Each("ports"), spec.Text("port", "targetPort")
	at := slices.IndexFunc(ports, func(p *index.Value) bool {
		return wanted == "" && len(ports) == 1 || wanted != "" && (p.Text("name") == wanted || TargetPort(p).Text() == wanted)
	})
	if at < 0 || len(service.Each("selector")) == 0 {
		return index.Ref{}, nil
	}
	termination := strings.ToLower(spec.Text("tls", "termination"))
	sendsTLS := termination == "reencrypt" || termination == "passthrough"
	for _, pod := range PodsSelected(g, route.Namespace, service.Get("selector")) {
		if !pod.Ready {
			continue
		}
		podSpec := g.Value(pod.Ref).Get("spec")
		for _, container := range podSpec.Each("containers") {
			probe := container.Get("readinessProbe", "httpGet")
			samePort := probe != nil && portNumber(podSpec, probe.Get("port")) == portNumber(podSpec, TargetPort(ports[at]))
			if samePort && (probe.Text("scheme") == "HTTPS") != sendsTLS {
				return pod.Ref, probe
			}
		}
		break // its like would say the same
	}
	return index.Ref{}, nil
}

// portNumber resolves a port that may be given by its name in a pod's spec.
func portNumber(spec, port *index.Value) string {
	for _, declared := range ContainerPorts(spec) {
		if declared.Text("name") == port.Text() {
			return declared.Text("containerPort")
		}
	}
	return port.Text()
}

// ShardsWithout returns the IngressControllers if the selectors of every one leave a Route out, and otherwise nil.
func ShardsWithout(g *Graph, route index.Ref) []index.Ref {
	controllers := g.all(operatorGroup, "IngressController")
	namespace := index.RefTo("Namespace", "", route.Namespace)
	for _, controller := range controllers {
		spec := g.Value(controller).Get("spec")
		inNamespace := g.Object(namespace) == nil || kube.Selects(spec.Get("namespaceSelector"), LabelsOf(g, namespace))
		if inNamespace && kube.Selects(spec.Get("routeSelector"), LabelsOf(g, route)) {
			return nil
		}
	}
	return controllers
}

// backendHealth is the health of something that only passes requests on to a Service.
func backendHealth(g *Graph, o *index.Object, service index.Ref, problem Problem, latent bool) Health {
	backend := g.Health(service)
	if backend.State < Progressing || backend.Problem == ServiceNoBalancer {
		return Health{State: Healthy}
	}
	h := g.clock.await(Health{Since: o.Created, Problem: problem, Latent: latent})
	h.State, h.Since = min(h.State, backend.State), backend.Since
	return h
}

func routeNeeds(n *needList) {
	n.addNamed("Service", "sends its requests to",
		n.value.Get("spec", "to", "name")).Irrelevant = n.Health(n.from).Problem != RouteNoBackend
}

func serviceAt(reference *index.Value) index.Ref {
	return index.RefTo("Service", reference.Text("namespace"), reference.Text("name"))
}

func apiServiceNeeds(n *needList) {
	service := n.value.Get("spec", "service")
	n.add(serviceAt(service), "is served by", service).Absent = n.Health(n.from).Reason == "ServiceNotFound"
}

// webhookHealth is latent, as a webhook that cannot be reached harms only the writes that it covers.
func webhookHealth(g *Graph, o *index.Object) Health {
	for _, webhook := range g.Value(o.Ref).Each("webhooks") {
		if service := serviceAt(webhook.Get("clientConfig", "service")); service.Name != "" &&
			webhook.Text("failurePolicy") != "Ignore" {
			if h := backendHealth(g, o, service, RouteNoBackend, true); h.State != Healthy {
				return h
			}
		}
	}
	return Health{State: Healthy}
}

func webhookNeeds(n *needList) {
	for _, webhook := range n.value.Each("webhooks") {
		service := webhook.Get("clientConfig", "service")
		n.add(serviceAt(service), "calls", service)
	}
}
