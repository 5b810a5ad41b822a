package kube

import (
	"net/netip"
	"slices"
	"strings"

	"inquest/index"
)

// A Direction is one side of a NetworkPolicy, by the names of its fields.
type Direction struct{ PolicyType, Rules, Peers string }

// The directions.
var (
	Ingress = Direction{PolicyType: "Ingress", Rules: "ingress", Peers: "from"}
	Egress  = Direction{PolicyType: "Egress", Rules: "egress", Peers: "to"}
)

// A Port is where a connection ends, after any Service has rewritten it. Without Number and Name it is not known.
type Port struct {
	Protocol, Name string
	Number         int
}

// A Peer is the other end of a connection. Pod and Namespace are those objects, or nil where the archive lacks them.
type Peer struct {
	// NamespaceName is "" for what is outside the cluster.
	NamespaceName, IP string
	Pod, Namespace    *index.Value
	// HostNetwork is set for a node or a pod on its network. OpenShift's policies see those as the namespace openshift-host-network.
	HostNetwork bool
}

// Isolates reports whether a policy's spec restricts one direction of a pod with these labels.
func Isolates(spec *index.Value, d Direction, labels *index.Value) bool {
	types := Texts(spec.Get("policyTypes"))
	applies := slices.Contains(types, d.PolicyType) || len(types) == 0 && (d == Ingress || len(spec.Each(d.Rules)) > 0)
	return applies && Selects(spec.Get("podSelector"), labels)
}

// Admits reports whether the spec of a policy in a namespace has a rule for a connection. What is not known counts as admitted.
func Admits(spec *index.Value, d Direction, namespace string, peer Peer, port Port) bool {
	return slices.ContainsFunc(spec.Each(d.Rules), func(rule *index.Value) bool {
		return AdmitsPort(rule, port) && AdmitsPeer(rule, d, namespace, peer)
	})
}

// AdmitsPort reports whether one rule of a policy takes in a port.
func AdmitsPort(rule *index.Value, port Port) bool {
	return len(rule.Each("ports")) == 0 || slices.ContainsFunc(rule.Each("ports"), func(p *index.Value) bool {
		first := p.Int("port")
		switch {
		case port.Protocol != "" && Protocol(p) != port.Protocol:
			return false
		case p.Get("port") == nil, port.Number == 0 && port.Name == "":
			return true
		case first == 0:
			return p.Text("port") == port.Name
		}
		return port.Number >= first && port.Number <= max(first, p.Int("endPort"))
	})
}

// AdmitsPeer reports whether one rule of a policy in a namespace takes in a peer.
func AdmitsPeer(rule *index.Value, d Direction, namespace string, peer Peer) bool {
	peers := rule.Each(d.Peers)
	return len(peers) == 0 || slices.ContainsFunc(peers, func(item *index.Value) bool { return peer.matches(item, namespace) })
}

func (peer Peer) matches(item *index.Value, namespace string) bool {
	selector := item.Get("namespaceSelector")
	switch {
	case item.Get("ipBlock") != nil:
		return inBlock(item.Get("ipBlock"), peer.IP)
	case peer.HostNetwork && peer.Namespace == nil:
		wanted := strings.Join(Pairs(selector.Get("matchLabels")), ",")
		return selector != nil && (wanted == "" || strings.Contains(wanted, "host-network") || strings.Contains(wanted, "policy-group"))
	case peer.HostNetwork:
		return selector != nil && Selects(selector, peer.Namespace.Get("metadata", "labels"))
	case peer.NamespaceName == "", selector == nil && peer.NamespaceName != namespace:
		return false
	case peer.Namespace != nil && !Selects(selector, peer.Namespace.Get("metadata", "labels")):
		return false
	}
	return peer.Pod == nil || Selects(item.Get("podSelector"), peer.Pod.Get("metadata", "labels"))
}

func inBlock(block *index.Value, ip string) bool {
	address, err := netip.ParseAddr(ip)
	holds := func(cidr string) bool {
		prefix, err := netip.ParsePrefix(cidr)
		return err == nil && prefix.Contains(address)
	}
	return err != nil || holds(block.Text("cidr")) && !slices.ContainsFunc(Texts(block.Get("except")), holds)
}

// Covers reports whether a list of networks and domains, as noProxy is, covers a host.
func Covers(list, host string) bool {
	address, notAddress := netip.ParseAddr(host)
	return slices.ContainsFunc(strings.Split(list, ","), func(item string) bool {
		item = strings.TrimPrefix(strings.TrimSpace(item), "*.")
		if network, err := netip.ParsePrefix(item); err == nil {
			return notAddress == nil && network.Contains(address)
		}
		return item == "*" || item != "" && (host == item || strings.HasSuffix(host, "."+strings.TrimPrefix(item, ".")))
	})
}
