package explain

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/kube"
)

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
	a.Culprit, a.Confidence = graph.Setting("Proxy"), graph.Likely
	a.because("requests to %s go through the proxy, as noProxy does not cover it", call.Host)
	a.say("That is %s, which the proxy %s does not let through.", what,
		cmp.Or(proxy.Text("httpsProxy"), proxy.Text("httpProxy")))
	a.cite(a.Culprit, cmp.Or(proxy.Get("noProxy"), proxy), "What is reached without the proxy")
	a.advise("Add it, or the whole network or domain that it is in, to spec.noProxy: oc edit proxy cluster")
	return a.Account, true
}

// usesProxy goes by a pod's environment. The platform's operators are given the cluster's proxy.
func usesProxy(g *graph.Graph, r index.Ref) bool {
	if r.Kind != "Pod" {
		return r.Kind == "ClusterOperator"
	}
	return slices.ContainsFunc(kube.Containers(g.Value(r).Get("spec")), func(container *index.Value) bool {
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
	a.Culprit = graph.Setting("Proxy")
	a.say("The cluster's Proxy sets %s to %s, which cannot be reached or refuses the request.", field.Key(), field.Text())
	a.cite(a.Culprit, field, "The proxy")
	a.advise("Check that %s answers from a node, or correct it: oc edit proxy cluster", cmp.Or(call.Target(), "the proxy"))
}
