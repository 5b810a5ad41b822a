package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

func (c *cache) enforcePolicies(ctx context.Context) error {
	for loaded := ""; ; {
		if rules := c.firewall(); rules != loaded {
			if err := Run(ctx, []byte(rules), "nft", "-f", "-"); err != nil {
				return err
			}
			loaded = rules
		}
		if err := Sleep(ctx, time.Second); err != nil {
			return err
		}
	}
}

// firewall gives the NetworkPolicies as an nftables table. What the node itself sends is always let in, as in any cluster.
func (c *cache) firewall() string {
	chain := func(name, hook, rules string) string {
		return fmt.Sprintf("chain %s {\ntype filter hook %s priority 0\nct state established,related accept\n%s}\n", name, hook, rules)
	}
	in, out := c.rules("Ingress", "from", "daddr", "saddr"), c.rules("Egress", "to", "saddr", "daddr")
	return "add table ip policies\ndelete table ip policies\ntable ip policies {\n" +
		chain("to_pod", "forward", in) + chain("from_pod", "forward", out) + chain("to_node", "input", out) + "}\n"
}

// rules gives one direction. It reads matchLabels of pods and numbered ports, which is all that the applications use.
func (c *cache) rules(direction, peersKey, self, peer string) string {
	var allow, deny strings.Builder
	for _, policy := range c.List(policies, "") {
		spec, pods := policy.Get("spec"), c.List(Pods, policy.Get("metadata.namespace").Str)
		selected := addressesOf(pods, spec.Get("podSelector"))
		if selected == "" || !slices.ContainsFunc(spec.Get("policyTypes").Array(), func(t gjson.Result) bool { return t.Str == direction }) {
			continue
		}
		fmt.Fprintf(&deny, "ip %s %s drop\n", self, selected)
		for _, rule := range spec.Get(strings.ToLower(direction)).Array() {
			match := fmt.Sprintf("ip %s %s", self, selected)
			if len(rule.Get(peersKey).Array()) > 0 {
				peers := addressesOf(pods, rule.Get(peersKey+".#.podSelector").Array()...)
				if peers == "" {
					continue
				}
				match += fmt.Sprintf(" ip %s %s", peer, peers)
			}
			ports := rule.Get("ports").Array()
			if len(ports) == 0 {
				fmt.Fprintf(&allow, "%s accept\n", match)
			}
			for _, port := range ports {
				if protocol, number := strings.ToLower(port.Get("protocol").Str), port.Get("port"); number.Exists() {
					fmt.Fprintf(&allow, "%s %s dport %d accept\n", match, protocol, number.Int())
				} else {
					fmt.Fprintf(&allow, "%s ip protocol %s accept\n", match, protocol)
				}
			}
		}
	}
	return allow.String() + deny.String()
}

// addressesOf gives the pods that any selector selects as an nftables set, or "" for none.
func addressesOf(pods []gjson.Result, selectors ...gjson.Result) string {
	var addresses []string
	for _, pod := range pods {
		selects := func(selector gjson.Result) bool {
			labels := pod.Get("metadata.labels").Map()
			for key, value := range selector.Get("matchLabels").Map() {
				if labels[key].Raw != value.Raw {
					return false
				}
			}
			return true
		}
		if address := pod.Get("status.podIP").Str; address != "" && slices.ContainsFunc(selectors, selects) {
			addresses = append(addresses, address)
		}
	}
	if addresses == nil {
		return ""
	}
	return "{ " + strings.Join(addresses, ", ") + " }"
}
