package explain

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/errtext"
	"inquest/internal/graph"
	"inquest/internal/prose"
)

// Call explains a failed call that an error of an object tells of, by the settings that govern the
// way there: the proxy, the resolvers, the trusted CAs and the network policies. Its Cause is set only
// where one of those is shown to be at fault.
func Call(g *graph.Graph, from index.Ref, message string) Account {
	a := &account{Graph: g, object: from}
	call := errtext.CallIn(message)
	target, inside := graph.Behind(g, call.Host, from.Namespace)
	switch {
	case call.Fault == errtext.NoProxy:
		explainProxy(a, call)
	case call.Fault == errtext.NoResolver || call.Port == "53" && call.Fault.Unreached():
		if !explainEgressPolicy(a, index.RefTo("Namespace", "", "openshift-dns"), "53") {
			sayResolvers(a, call)
		}
	case call.Fault == errtext.NoName:
		explainName(a, call, target, inside)
	case call.Fault == errtext.Untrusted:
		sayTrust(a, call, message)
	case call.Host == "":
	case inside && target.Namespace != "" && target.Kind != "Route":
		explainInside(a, call, target)
	case !inside && call.Fault.Unreached():
		explainOutside(a, call)
	}
	return a.Account
}

func proxyOf(g *graph.Graph) *index.Value {
	status := g.Value(graph.Setting("Proxy")).Get("status")
	spec := g.Value(graph.Setting("Proxy")).Get("spec")
	for _, part := range []*index.Value{status, spec} {
		if part.Text("httpsProxy") != "" || part.Text("httpProxy") != "" {
			return part
		}
	}
	return nil
}

// exempts reports whether a noProxy list covers a host.
func exempts(noProxy, host string) bool {
	address, notAddress := netip.ParseAddr(host)
	return slices.ContainsFunc(strings.Split(noProxy, ","), func(item string) bool {
		item = strings.TrimPrefix(strings.TrimSpace(item), "*.")
		if network, err := netip.ParsePrefix(item); err == nil {
			return notAddress == nil && network.Contains(address)
		}
		return item == "*" || item != "" && (host == item || strings.HasSuffix(host, "."+strings.TrimPrefix(item, ".")))
	})
}

// Misrouted explains an error by a request to the cluster's own hosts having gone through the proxy.
// It reports false where the request went straight, or was meant for the outside.
func Misrouted(g *graph.Graph, from index.Ref, message string) (Account, bool) {
	a := &account{Graph: g, object: from}
	proxy := proxyOf(g)
	if proxy == nil {
		return a.Account, false
	}
	call := errtext.CallIn(message)
	// An error that names the address that it dialled, or failed to look up, did not go by way of the proxy.
	direct := call.Address != "" || call.Fault == errtext.NoName || call.Fault == errtext.NoResolver
	if !call.Web || direct || call.Fault == errtext.NoProxy || exempts(proxy.Text("noProxy"), call.Host) {
		return a.Account, false
	}
	target, inside := graph.Behind(g, call.Host, from.Namespace)
	if !inside && !graph.IsRouteHost(g, call.Host) || !usesProxy(g, from) {
		return a.Account, false
	}
	what := "a host of the cluster's own routers"
	if node := g.Index.Node(target.Name); target.Kind == "Node" && node != nil {
		what = "the " + cmp.Or(strings.Join(node.Roles, ", "), "node") + " " + node.Name
	} else if inside {
		what = Name(target)
	}
	a.Mend, a.Doubt = graph.Setting("Proxy"), graph.Likely
	a.because("requests to %s go through the proxy, as noProxy does not cover it", call.Host)
	a.say("That is %s, which the proxy %s does not let through.", what,
		cmp.Or(proxy.Text("httpsProxy"), proxy.Text("httpProxy")))
	a.cite(a.Mend, cmp.Or(proxy.Get("noProxy"), proxy), "What is reached without the proxy")
	a.advise("Add it, or the whole network or domain that it is in, to spec.noProxy: oc edit proxy cluster")
	return a.Account, true
}

// usesProxy goes by a pod's environment. The platform's operators are given the cluster's proxy.
func usesProxy(g *graph.Graph, r index.Ref) bool {
	if r.Kind != "Pod" {
		return r.Kind == "ClusterOperator"
	}
	return slices.ContainsFunc(graph.Containers(g.Value(r).Get("spec")), func(container *index.Value) bool {
		return slices.ContainsFunc(container.Each("env"), func(v *index.Value) bool {
			return strings.EqualFold(v.Text("name"), "HTTPS_PROXY") || strings.EqualFold(v.Text("name"), "HTTP_PROXY")
		})
	})
}

func explainProxy(a *account, call errtext.Call) {
	proxy := proxyOf(a.Graph)
	if proxy == nil {
		return
	}
	field := cmp.Or(proxy.Get("httpsProxy"), proxy.Get("httpProxy"))
	a.Mend = graph.Setting("Proxy")
	a.say("The cluster's Proxy sets %s to %s, which cannot be reached or refuses the request.", field.Key(), field.Text())
	a.cite(a.Mend, field, "The proxy")
	a.advise("Check that %s answers from a node, or correct it: oc edit proxy cluster", cmp.Or(call.Target(), "the proxy"))
}

func sayResolvers(a *account, call errtext.Call) {
	settings := index.Ref{Group: "operator.openshift.io", Kind: "DNS", Name: "default"}
	spec := a.Value(settings).Get("spec")
	if _, inside := graph.Behind(a.Graph, call.Address, ""); call.Port == "53" && !inside {
		a.Mend = settings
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

// explainHeadless reports whether a pod waits for the names of its own peers, which their Service gives only to ready pods.
func explainHeadless(a *account, service index.Ref) bool {
	spec := a.Value(service).Get("spec")
	isPeer := a.object.Namespace == service.Namespace && graph.HasLabels(graph.LabelsOf(a.Graph, a.object), spec.Get("selector"))
	if spec.Text("clusterIP") != "None" || spec.Bool("publishNotReadyAddresses") || !isPeer {
		return false
	}
	a.Mend, a.Doubt = service, graph.Likely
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

var wrongHost = regexp.MustCompile(`certificate is valid for \*(\.[^\s,]+), not ([\w.-]+)`)

func sayTrust(a *account, call errtext.Call, message string) {
	if found := wrongHost.FindStringSubmatch(strings.ToLower(message)); found != nil {
		if graph.IsRouteHost(a.Graph, "any"+found[1]) && !graph.IsRouteHost(a.Graph, found[2]) {
			a.because("%s is answered by the cluster's own routers, with their certificate for *%s", found[2], found[1])
			a.say("Either a Route for it lacks a certificate, or the name resolves to the wrong address: " +
				"a wildcard DNS record under one of the pods' search domains catches it, as ndots is 5.")
			a.Doubt = graph.Likely
			a.advise("From the pod, compare: getent hosts %s; getent hosts %[1]s.", found[2])
		}
	}
	if !strings.Contains(message, "unknown authority") {
		return
	}
	if _, inside := graph.Behind(a.Graph, call.Host, a.object.Namespace); inside ||
		a.Object(graph.Setting("Proxy")) == nil {
		return
	}
	bundle := a.Value(graph.Setting("Proxy")).Get("spec", "trustedCA", "name")
	if bundle.Text() == "" {
		a.say("The cluster's Proxy sets no trustedCA, so no private CA is trusted.")
	} else {
		a.say("Its CA is not in ConfigMap %s, the trustedCA of the cluster's Proxy.", bundle.Text())
	}
	if proxy := proxyOf(a.Graph); proxy != nil && !exempts(proxy.Text("noProxy"), call.Host) {
		a.say("The request goes through the proxy %s, which may answer with a certificate of its own.",
			proxy.Text("httpsProxy"))
	}
}

// explainInside is for a call to a Service or pod of the cluster that has nothing wrong with it.
func explainInside(a *account, call errtext.Call, target index.Ref) {
	if ports := a.Value(target).Each("spec", "ports"); target.Kind == "Service" && call.Port != "" && len(ports) > 0 {
		if !slices.Contains(texts(ports, "port"), call.Port) && a.Value(target).Text("spec", "clusterIP") != "None" {
			a.because("it calls port %s of Service %s, which has only %s", call.Port, target.Name, wordPorts(ports, "port"))
			a.cite(target, ports[0], "The ports of %s", target.Short())
			return
		}
	}
	if call.Fault == errtext.Timeout && !explainIngressPolicy(a, target, call.Port) {
		explainEgressPolicy(a, target, call.Port)
	}
}

func explainOutside(a *account, call errtext.Call) {
	if graph.IsRouteHost(a.Graph, call.Host) || explainEgressPolicy(a, index.Ref{}, call.Port) {
		return
	}
	for _, firewall := range slices.Concat(a.OfKind("k8s.ovn.org", "EgressFirewall", a.object.Namespace),
		a.OfKind("network.openshift.io", "EgressNetworkPolicy", a.object.Namespace)) {
		if rule := firewallRule(a.Value(firewall), call); rule.Text("type") == "Deny" {
			a.Mend = firewall
			a.because("%s denies its traffic to %s", Name(firewall), call.Target())
			a.say("The first rule that matches is Deny %s.", pairs(rule.Get("to")))
			a.cite(firewall, rule, "The rule that blocks it")
			a.advise("Allow that destination ahead of the rule: %s", Command(a.Graph, "edit", firewall))
			return
		}
	}
	if proxy := proxyOf(a.Graph); proxy != nil && call.Web && call.Address != "" && a.object.Kind == "Pod" &&
		!usesProxy(a.Graph, a.object) {
		a.say("The cluster reaches the outside through the proxy %s, but this pod has no HTTPS_PROXY.",
			proxy.Text("httpsProxy"))
	}
}

// firewallRule returns the first rule of an egress firewall that a call matches, or nil.
func firewallRule(firewall *index.Value, call errtext.Call) *index.Value {
	for _, rule := range firewall.Each("spec", "egress") {
		network, ports := rule.Text("to", "cidrSelector"), texts(rule.Each("ports"), "port")
		matches := network == "0.0.0.0/0" || exempts(network, call.Address) || exempts(rule.Text("to", "dnsName"), call.Host)
		if matches && (len(ports) == 0 || slices.Contains(ports, call.Port)) {
			return rule
		}
	}
	return nil
}
