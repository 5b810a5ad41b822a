package graph

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/kube"
)

// Misrouted reports whether a failed call to one of the cluster's own hosts went through the proxy.
func Misrouted(g *Graph, from index.Ref, call errtext.Call) bool {
	proxy := g.Value(Setting("Proxy")).Get("status")
	if proxy.Text("httpsProxy")+proxy.Text("httpProxy") == "" {
		proxy = g.Value(Setting("Proxy")).Get("spec")
	}
	return proxy.Text("httpsProxy")+proxy.Text("httpProxy") != "" && WouldBeProxied(g, from, call, proxy.Text("noProxy")) && usesProxy(g, from)
}

// WouldBeProxied reports whether a failed call was to one of the cluster's own hosts, which a list of exceptions leaves to a proxy.
func WouldBeProxied(g *Graph, from index.Ref, call errtext.Call, noProxy string) bool {
	// An error that names the address that it dialled, or failed to look up, did not go by way of the proxy.
	direct := call.Address != "" || call.Fault == errtext.NoName || call.Fault == errtext.NoResolver
	if !call.Web || direct || call.Fault == errtext.NoProxy || kube.Covers(noProxy, call.Host) {
		return false
	}
	_, inside := Behind(g, call.Host, from.Namespace)
	services := strings.Join(kube.Texts(g.Value(Setting("Network")).Get("spec", "serviceNetwork")), ",")
	return inside || IsRouteHost(g, call.Host) || kube.Covers(services, call.Host)
}

// usesProxy goes by a pod's environment. The platform's operators are given the cluster's proxy.
func usesProxy(g *Graph, r index.Ref) bool {
	if r.Kind != "Pod" {
		return r.Kind == "ClusterOperator"
	}
	return slices.ContainsFunc(kube.Containers(g.Value(r).Get("spec")), func(container *index.Value) bool {
		return slices.ContainsFunc(container.Each("env"), func(v *index.Value) bool {
			return strings.EqualFold(v.Text("name"), "HTTPS_PROXY") || strings.EqualFold(v.Text("name"), "HTTP_PROXY")
		})
	})
}
