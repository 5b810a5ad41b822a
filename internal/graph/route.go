package graph

import (
	"slices"

	"inquest/index"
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
		h := g.clock.await(Health{Since: o.Created, Problem: RouteNoRouter})
		h.Since = 0
		return h
	}
	if port := v.Get("spec", "port", "targetPort"); port != nil && g.Object(service) != nil {
		has := func(p *index.Value) bool {
			return p.Text("name") == port.Text() || port.Int() != 0 &&
				(TargetPort(p).Int() == 0 || TargetPort(p).Int() == port.Int())
		}
		if ports := g.Value(service).Each("spec", "ports"); len(ports) > 0 && !slices.ContainsFunc(ports, has) {
			h := g.clock.await(Health{Since: o.Created, Problem: RouteNoPort, Origin: o.Origin.At(port)})
			h.Since = 0
			return h
		}
	}
	// The platform's operators speak for their own Routes.
	return backendHealth(g, o, service, RouteNoBackend, InPlatform(o.Namespace))
}

// ShardsWithout returns the IngressControllers if the selectors of every one leave a Route out, and otherwise nil.
func ShardsWithout(g *Graph, route index.Ref) []index.Ref {
	controllers := g.all(operatorGroup, "IngressController")
	namespace := index.RefTo("Namespace", "", route.Namespace)
	for _, controller := range controllers {
		spec := g.Value(controller).Get("spec")
		inNamespace := g.Object(namespace) == nil || Selects(spec.Get("namespaceSelector"), LabelsOf(g, namespace))
		if inNamespace && Selects(spec.Get("routeSelector"), LabelsOf(g, route)) {
			return nil
		}
	}
	return controllers
}

// backendHealth is the health of something that only passes requests on to a Service.
func backendHealth(g *Graph, o *index.Object, service index.Ref, problem string, latent bool) Health {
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
		n.value.Get("spec", "to", "name")).Moot = n.Health(n.from).Problem != RouteNoBackend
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
