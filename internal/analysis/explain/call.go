package explain

import (
	"net"
	"regexp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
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
	case call.Fault == errtext.Timeout && isAPIService(call):
		explainAPICall(a)
	case inside && target.Kind == "Route" && call.Fault == errtext.Overloaded:
		explainRoutersShutOut(a, target)
	case inside && target.Namespace != "" && target.Kind != "Route":
		explainInside(a, call, target)
	case !inside && call.Fault.Unreached():
		explainOutside(a, call)
	}
	return a.Account
}

var wrongHost = regexp.MustCompile(`certificate is valid for \*(\.[^\s,]+), not ([\w.-]+)`)

func sayTrust(a *account, call errtext.Call, message string) {
	if found := wrongHost.FindStringSubmatch(strings.ToLower(message)); found != nil {
		if graph.IsRouteHost(a.Graph, "any"+found[1]) && !graph.IsRouteHost(a.Graph, found[2]) {
			a.because("%s is answered by the cluster's own routers, with their certificate for *%s", found[2], found[1])
			a.say("Either a Route for it lacks a certificate, or the name resolves to the wrong address: " +
				"a wildcard DNS record under one of the pods' search domains catches it, as ndots is 5.")
			a.Confidence = graph.Likely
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
	if call.Fault == errtext.Refused && target.Kind == "Service" {
		explainStrayPods(a, target)
	}
	if call.Fault == errtext.Timeout && !explainIngressPolicy(a, target, call.Port) {
		explainEgressPolicy(a, target, call.Port)
	}
}

// isAPIService reports whether a call went to the Service kubernetes, which has the first address of its network.
func isAPIService(call errtext.Call) bool {
	return strings.HasPrefix(call.Host, "kubernetes.default") || strings.HasSuffix(call.Host, ".0.1") && call.Port == "443"
}

// explainAPICall goes by a master's own address, to which the Service is rewritten before any policy sees the call.
func explainAPICall(a *account) {
	for _, node := range a.Index.Nodes {
		if node.IsMaster() && len(node.Addresses) > 0 {
			address := node.Addresses[max(slices.IndexFunc(node.Addresses, func(s string) bool { return net.ParseIP(s) != nil }), 0)]
			explainOutside(a, errtext.Call{Fault: errtext.Timeout, Host: address, Address: address, Port: "6443"})
			if a.Cause != "" {
				a.say("Calls to the API go to the masters' own addresses, such as %s:6443, which policies take for "+
					"the outside.", address)
			}
			return
		}
	}
}

func explainOutside(a *account, call errtext.Call) {
	if graph.IsRouteHost(a.Graph, call.Host) || explainEgressPolicy(a, index.Ref{}, call.Port) {
		return
	}
	for _, firewall := range slices.Concat(a.OfKind("k8s.ovn.org", "EgressFirewall", a.object.Namespace),
		a.OfKind("network.openshift.io", "EgressNetworkPolicy", a.object.Namespace)) {
		if rule := firewallRule(a.Value(firewall), call); rule.Text("type") == "Deny" {
			a.Culprit = firewall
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
