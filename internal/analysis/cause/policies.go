package cause

import (
	"cmp"
	"net"
	"slices"
	"strconv"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/kube"
)

// peerOf describes a pod, or for nil the API servers, as a network policy sees it.
func peerOf(q *inquiry, pod *index.Pod) kube.Peer {
	peer := kube.Peer{NamespaceName: "openshift-host-network", HostNetwork: true}
	if pod != nil && !q.Value(pod.Ref).Bool("spec", "hostNetwork") {
		peer = kube.Peer{NamespaceName: pod.Namespace, IP: pod.IP, Pod: q.Value(pod.Ref)}
	}
	peer.Namespace = q.Value(index.RefTo("Namespace", "", peer.NamespaceName))
	return peer
}

// policiesBetween proposes the network policies that keep one pod, or for nil the API servers, from a port of another.
func policiesBetween(q *inquiry, from, to *index.Pod, port kube.Port, weight float64) {
	if from == nil && q.holder.Name != "" {
		return
	}
	blocking(q, kube.Ingress, to, from, peerOf(q, from), port, weight)
	if from != nil {
		blocking(q, kube.Egress, from, to, peerOf(q, to), port, weight)
	}
}

// blocking proposes the policies that isolate a pod in one direction, unless one of them admits the connection.
// In each it goes down to the rule that comes nearest. other is the peer's pod, or nil.
func blocking(q *inquiry, d kube.Direction, pod, other *index.Pod, peer kube.Peer, port kube.Port, weight float64) {
	if pod == nil || q.Value(pod.Ref).Bool("spec", "hostNetwork") {
		return
	}
	var isolating, aside []index.Ref
	for _, policy := range q.OfKind("networking.k8s.io", "NetworkPolicy", pod.Namespace) {
		spec := q.Value(policy).Get("spec")
		admits := kube.Admits(spec, d, pod.Namespace, peer, port)
		switch isolates := kube.Isolates(spec, d, graph.LabelsOf(q.Graph, pod.Ref)); {
		case isolates && admits:
			return
		case isolates:
			isolating = append(isolating, policy)
		case admits:
			aside = append(aside, policy)
		}
	}
	what := strings.ToLower(d.PolicyType) + " of " + pod.Short()
	if port.Number != 0 {
		what += " on port " + strconv.Itoa(port.Number)
	}
	for _, policy := range isolating {
		spec := q.Value(policy).Get("spec")
		// One that selects all pods is meant to deny, and one that selects some to admit.
		broad := len(spec.Each("podSelector")) == 0
		for _, kind := range spec.Each("policyTypes") {
			if kind.Text() == d.PolicyType {
				q.suspect(q.fieldOf(policy, kind), Violates, either(broad, 0.75, 0.5)*weight, "it restricts the %s, and no policy admits this call", what).Advice = "Add a rule that admits the call."
			}
		}
		q.suspect(q.fieldAt(policy, spec, "podSelector"), Violates, 0.45*weight, "it takes in %s", pod.Short())
		q.suspect(q.fieldAt(policy, spec, d.Rules), Violates, either(broad, 0.7, 0.8)*weight, "no rule admits this call to the %s", what).Advice = "Add a rule that admits the call."
		for _, rule := range spec.Each(d.Rules) {
			switch {
			case kube.AdmitsPeer(rule, d, pod.Namespace, peer) && isForLookups(rule) && port.Name != "dns":
			case kube.AdmitsPeer(rule, d, pod.Namespace, peer):
				ports := rule.Get("ports")
				q.suspect(q.fieldOf(policy, ports), Violates, weight, "it leaves out the %s", what)
				if item := kube.Find(ports, "port", strconv.Itoa(port.Number)); item != nil {
					q.suspect(q.fieldAt(policy, item, "protocol"), Differs, 0.5*weight, "the call is by %s", port.Protocol).Want = port.Protocol
				} else if items := ports.Each(); len(items) == 1 && port.Number != 0 {
					q.suspect(q.fieldAt(policy, items[0], "port"), Differs, 0.3*weight, "the call goes to port %d", port.Number)
				}
			case kube.AdmitsPort(rule, port):
				q.suspect(q.fieldOf(policy, rule.Get(d.Peers)), Violates, 0.9*weight, "it leaves the other end out of the %s", what)
				oddLabels(q, rule.Each(d.Peers), other, weight)
			}
		}
	}
	if len(isolating) == 0 {
		return
	}
	for _, policy := range aside {
		q.suspect(q.fieldAt(policy, nil, "spec", "podSelector"), Violates, 0.95*weight, "it would admit the call, but does not select %s", pod.Short())
	}
	ends := slices.DeleteFunc([]*index.Pod{pod, other}, func(end *index.Pod) bool { return end == nil })
	for _, policy := range q.OfKind("networking.k8s.io", "NetworkPolicy", pod.Namespace) {
		for _, path := range q.read(policy).ending("podSelector.matchLabels") {
			for _, key := range keysOf(path.Value()) {
				for _, end := range ends {
					label := q.fieldAt(end.Ref, nil, "metadata", "labels", key)
					q.suspect(label, Violates, 0.45*weight, "%s goes by this label, and no policy admits the %s", policy.Short(), what)
				}
			}
		}
	}
}

// isForLookups reports whether a rule has only the ports of DNS, and so was never meant for another call.
func isForLookups(rule *index.Value) bool {
	return !slices.ContainsFunc(kube.Texts(rule.Get("ports"), "port"), func(port string) bool { return port != "53" && port != "5353" })
}

// oddLabels proposes a pod's label that is a slip away from what a policy asks for, where other pods have that.
func oddLabels(q *inquiry, peers []*index.Value, pod *index.Pod, weight float64) {
	for _, peer := range peers {
		selector := peer.Get("podSelector", "matchLabels")
		if pod == nil || selector == nil || len(graph.PodsSelected(q.Graph, pod.Namespace, selector)) == 0 {
			continue
		}
		own := q.Value(graph.WorkloadOf(q.Graph, pod.Ref)).Get("spec", "selector", "matchLabels") // these say what the pod is
		for _, pair := range selector.Each() {
			if has := graph.LabelsOf(q.Graph, pod.Ref).Get(pair.Key()); isSlip(has.Text(), pair.Text()) && own.Get(pair.Key()) == nil {
				q.suspect(q.fieldAt(pod.Ref, nil, "metadata", "labels", pair.Key()), Violates, 1.1*weight, "a policy asks for %s, as other pods have it", pair.Text()).Want = pair.Text()
			}
		}
	}
}

// lookupFaults proposes what keeps a pod from the cluster's DNS.
func lookupFaults(q *inquiry, c complaint) {
	if q.pod == nil {
		return
	}
	policy := cmp.Or(q.spec.Text("dnsPolicy"), "ClusterFirst")
	if policy == "Default" || policy == "None" || policy == "ClusterFirst" && q.spec.Bool("hostNetwork") {
		if _, isService := graph.ServiceNamed(c.call.Host, q.holder.Namespace); isService || c.call.Host == "" {
			q.suspect(q.fieldAt(q.holder, q.spec, "dnsPolicy"), Violates, c.weight, "with it, the pod does not ask the cluster's DNS")
			q.suspect(q.fieldAt(q.holder, q.spec, "hostNetwork"), Violates, 0.6*c.weight, "with it and ClusterFirst, the pod does not ask the cluster's DNS")
		}
		return
	}
	// A policy sees the port after the Service has rewritten it, and OpenShift's DNS pods listen on 5353.
	peer, port := kube.Peer{NamespaceName: "kube-system"}, kube.Port{Protocol: "UDP", Name: "dns", Number: 53}
	if q.Index.Cluster.Object != nil {
		peer.NamespaceName, port.Number = "openshift-dns", 5353
	}
	peer.Namespace = q.Value(index.RefTo("Namespace", "", peer.NamespaceName))
	blocking(q, kube.Egress, q.pod, nil, peer, port, c.weight)
}

// isAPIService reports whether a call went to the Service kubernetes, which has the first address of its network.
func isAPIService(call errtext.Call) bool {
	return strings.HasPrefix(call.Host, "kubernetes.default") || strings.HasSuffix(call.Host, ".0.1") && cmp.Or(call.Port, "443") == "443"
}

// egressFaults proposes what keeps a pod from a host outside the pod network.
func egressFaults(q *inquiry, c complaint) {
	call := c.call
	if isAPIService(call) { // the Service is rewritten to a master's own address before any policy sees the call
		call.Address, call.Port = "", "6443"
		for _, node := range q.Index.Nodes {
			if at := slices.IndexFunc(node.Addresses, func(s string) bool { return net.ParseIP(s) != nil }); node.IsMaster() && at >= 0 {
				call.Address = node.Addresses[at]
			}
		}
	}
	if call.Host == "localhost" || strings.HasPrefix(call.Host, "127.") || call.Host == "::1" {
		return
	}
	blocking(q, kube.Egress, q.pod, nil, kube.Peer{IP: call.Address}, kube.Port{Protocol: "TCP", Number: atoi(call.Port)}, c.weight)
	for _, firewall := range slices.Concat(q.OfKind("k8s.ovn.org", "EgressFirewall", q.object.Namespace),
		q.OfKind("network.openshift.io", "EgressNetworkPolicy", q.object.Namespace)) {
		for _, rule := range q.Value(firewall).Each("spec", "egress") {
			network, ports := rule.Text("to", "cidrSelector"), kube.Texts(rule.Get("ports"), "port")
			matches := network == "0.0.0.0/0" || kube.Covers(network, call.Address) || kube.Covers(rule.Text("to", "dnsName"), call.Host)
			if matches && (len(ports) == 0 || slices.Contains(ports, call.Port)) {
				if rule.Text("type") == "Deny" {
					q.suspect(q.fieldOf(firewall, rule), Violates, c.weight, "it is the first rule that matches %s", call.Target()).
						Advice = "Allow that destination ahead of this rule."
				}
				break
			}
		}
	}
}

// staleWildcard is for a call to a Route that went to an address which no router's load balancer has.
func staleWildcard(q *inquiry, c complaint) {
	var addresses []string
	for _, service := range q.OfKind("", "Service", "openshift-ingress") {
		addresses = append(addresses, kube.Texts(q.Value(service).Get("status", "loadBalancer", "ingress"), "ip")...)
	}
	addresses = slices.DeleteFunc(addresses, func(ip string) bool { return ip == "" })
	if c.call.Address != "" && len(addresses) > 0 && !slices.Contains(addresses, c.call.Address) {
		record := index.Ref{Group: "ingress.operator.openshift.io", Kind: "DNSRecord", Namespace: "openshift-ingress-operator", Name: "default-wildcard"}
		q.suspect(q.whole(record), Violates, c.weight, "DNS gives %s, but the routers' load balancer has %s", c.call.Address, addresses[0]).
			Advice = "Point the *.apps record at the load balancer, in the private zone too."
	}
}
