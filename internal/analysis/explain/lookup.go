package explain

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

func sayResolvers(a *account, call errtext.Call) {
	settings := index.Ref{Group: "operator.openshift.io", Kind: "DNS", Name: "default"}
	spec := a.Value(settings).Get("spec")
	if _, inside := graph.Behind(a.Graph, call.Address, ""); call.Port == "53" && !inside {
		a.Culprit = settings
	}
	for _, server := range spec.Each("servers") {
		upstreams := server.Get("forwardPlugin", "upstreams")
		zones := texts(server.Each("zones"))
		inZone := slices.ContainsFunc(zones, func(zone string) bool { return strings.HasSuffix(call.Host, zone) })
		if inZone || slices.ContainsFunc(texts(upstreams.Each()), func(u string) bool { return errtext.Names(u, call.Host) }) {
			a.say("The DNS operator forwards the zone %s to the upstream %s.", prose.List(zones),
				prose.List(texts(upstreams.Each())))
			a.cite(settings, upstreams, "The forwarder, in spec.servers")
			return
		}
	}
	for _, upstream := range spec.Each("upstreamResolvers", "upstreams") {
		if upstream.Text("address") != "" {
			a.say("The DNS operator's upstreamResolvers send outside names to %s.", upstream.Text("address"))
			a.cite(settings, upstream, "The upstream resolver")
			return
		}
	}
	a.say("CoreDNS passes names outside the cluster to the upstream resolvers in each node's /etc/resolv.conf.")
}

func explainName(a *account, call errtext.Call, target index.Ref, inside bool) {
	if inside && target.Kind == "Service" && a.Health(target).State != graph.Missing {
		if !explainHeadless(a, target) {
			sayPodResolver(a)
		}
		return
	}
	if call.Host == "" ||
		graph.IsRouteHost(a.Graph, call.Host) {
		return
	}
	name, _, _ := strings.Cut(call.Host, ".")
	for _, service := range everywhere(a.Graph, "Service") {
		if service.Name == name && service.Namespace != a.object.Namespace {
			a.say("A Service of that name is in namespace %s, and from elsewhere is %s.%s.svc.", service.Namespace, name,
				service.Namespace)
			return
		}
	}
	if !strings.Contains(call.Host, ".") && a.object.Namespace != "" {
		a.say("Namespace %s has no Service %s; its Services are %s.", a.object.Namespace, name,
			cmp.Or(prose.List(names(a.OfKind("", "Service", a.object.Namespace))), "none"))
		return
	}
	a.say("DNS has no record for %s.", call.Host)
	sayPodResolver(a)
}

// explainHeadless reports whether a pod waits for the names of its own peers, which their Service gives only to ready
// pods.
func explainHeadless(a *account, service index.Ref) bool {
	spec := a.Value(service).Get("spec")
	isPeer := a.object.Namespace == service.Namespace &&
		kube.Selects(spec.Get("selector"), graph.LabelsOf(a.Graph, a.object))
	if spec.Text("clusterIP") != "None" || spec.Bool("publishNotReadyAddresses") || !isPeer {
		return false
	}
	a.Culprit, a.Confidence = service, graph.Likely
	a.because("the headless Service %s lacks publishNotReadyAddresses, so its peers have no DNS record", service.Name)
	a.say("They get one only once they are ready, and are ready only once they have found each other.")
	a.cite(service, spec.Get("clusterIP"), "The cluster IP of %s", service.Short())
	a.advise("Set spec.publishNotReadyAddresses to true: %s", Command(a.Graph, "edit", service))
	return true
}

// sayPodResolver notes a pod that does not ask the cluster's DNS.
func sayPodResolver(a *account) {
	spec := a.Value(a.object).Get("spec")
	policy := cmp.Or(spec.Text("dnsPolicy"), "ClusterFirst")
	if a.object.Kind == "Pod" && (policy == "Default" || policy == "None" ||
		policy == "ClusterFirst" && spec.Bool("hostNetwork")) {
		a.say("With dnsPolicy %s and hostNetwork %t, it does not use the cluster's DNS; ClusterFirstWithHostNet would.",
			policy, spec.Bool("hostNetwork"))
	}
}

// StaleWildcard explains a call to a Route that went to an address which no router's load balancer has.
func StaleWildcard(g *graph.Graph, message string) Account {
	a := &account{Graph: g}
	call := errtext.CallIn(message)
	if !call.Fault.Unreached() || call.Address == "" || !graph.IsRouteHost(g, call.Host) {
		return a.Account
	}
	for _, service := range g.OfKind("", "Service", "openshift-ingress") {
		if slices.Contains(texts(g.Value(service).Each("status", "loadBalancer", "ingress"), "ip"), call.Address) {
			return a.Account
		}
	}
	router := index.RefTo("Service", "openshift-ingress", "router-default")
	for _, balancer := range g.Value(router).Each("status", "loadBalancer", "ingress") {
		if address := balancer.Get("ip"); address.Text() != "" {
			a.because("DNS gives %s for them, but the routers' load balancer has %s", call.Address, address.Text())
			a.say("The wildcard record is out of date, unless another load balancer stands in front.")
			a.Confidence = graph.Likely
			a.cite(router, address, "The address of %s", router.Short())
			a.advise("Point the *.apps record at %s, in the private zone too.", address.Text())
			break
		}
	}
	return a.Account
}
