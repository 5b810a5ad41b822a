package show

import (
	"cmp"
	"encoding/json"
	"net/netip"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

var networkTopic = &Topic{
	Name:    "network",
	Answers: "the network's type and ranges, each node's subnet and OVN pods, and outages seen by connectivity checks",
	run:     showNetwork,
}

type networkSetting struct {
	about
	Setting string `show:"setting"`
	Value   string `show:"value"`
}

type nodeSubnet struct {
	about
	Node      string   `show:"node"`
	Addresses []string `show:"addresses"`
	Subnets   []string `show:"subnets"`
}

type outage struct {
	about
	Start   index.Time     `show:"start"`
	End     index.Time     `show:"end"`
	Lasted  *time.Duration `show:"lasted"`
	Ongoing bool           `show:"ongoing"`
	From    string         `show:"from"`
	To      string         `show:"to"`
	Message string         `show:"message"`
}

func showNetwork(p *pass) {
	addNetworkSettings(p)
	addNodeSubnets(p)
	addOutages(p)
	addOVNPods(p)
}

type ovnPod struct {
	about
	Node     string   `show:"node"`
	Pod      string   `show:"pod"`
	Status   string   `show:"status"`
	Unready  []string `show:"notReady"`
	Restarts int      `show:"restarts"`
}

// addOVNPods adds nothing for a cluster that has none.
func addOVNPods(p *pass) {
	var rows []ovnPod
	served := map[string]bool{}
	for _, pod := range p.Pods {
		if pod.Namespace != "openshift-ovn-kubernetes" {
			continue
		}
		status := kube.StatusOf(p.item(pod.Object))
		row := ovnPod{about: aboutObject(pod.Object), Node: pod.Node, Pod: pod.Name, Status: status.Status, Restarts: status.Restarts}
		for _, c := range pod.Containers {
			if !c.Ready && !c.Init {
				row.Unready = append(row.Unready, c.Name)
			}
		}
		if !pod.Ready && pod.Phase != "Succeeded" {
			row.severity = index.Error
		}
		rows, served[pod.Node] = append(rows, row), served[pod.Node] || strings.HasPrefix(pod.Name, "ovnkube-node-")
	}
	if len(rows) == 0 {
		return
	}
	for _, n := range p.Nodes {
		isLinux := p.item(n.Object).Labels()["kubernetes.io/os"] != "windows"
		if !served[n.Name] && isLinux && p.Collected(p.Kind("pods"), "openshift-ovn-kubernetes") {
			rows = append(rows, ovnPod{about: about{n.Ref, n.Origin, index.Error}, Node: n.Name, Pod: "ovnkube-node", Status: "Absent"})
		}
	}
	slices.SortStableFunc(rows, func(a, b ovnPod) int {
		return cmp.Or(cmp.Compare(b.severity, a.severity), strings.Compare(a.Node, b.Node))
	})
	addTable(p, "ovnPods", "OVN pods", rows).Top = 20
}

func addNetworkSettings(p *pass) {
	var rows []networkSetting
	add := func(it kube.Item, name string, v *index.Value, value string) {
		if value != "" {
			at := about{object: it.Ref, origin: it.Origin.At(v)}
			rows = append(rows, networkSetting{about: at, Setting: name, Value: value})
		}
	}
	addField := func(it kube.Item, name, path string) { add(it, name, it.At(path), it.At(path).Text()) }
	for _, it := range p.items("networks.config.openshift.io") {
		state := it.Get("status") // what is in force, once the operator has accepted the spec
		if state.Text("networkType") == "" {
			state = it.Get("spec")
		}
		add(it, "type", state.Get("networkType"), state.Text("networkType"))
		for _, block := range state.Each("clusterNetwork") {
			add(it, "pod network", block, block.Text("cidr")+", a /"+block.Text("hostPrefix")+" for each node")
		}
		services := strings.Join(kube.Texts(state.Get("serviceNetwork")), ", ")
		add(it, "service network", state.Get("serviceNetwork"), services)
		addField(it, "MTU", "status.clusterNetworkMTU")
		addField(it, "migrating to", "status.migration.networkType")
		p.say("The network is %s, with pods in %s and Services in %s.",
			state.Text("networkType"), strings.Join(kube.Texts(state.Get("clusterNetwork"), "cidr"), ", "), services)
	}
	collected := len(rows) > 0
	for _, it := range p.items("networks.operator.openshift.io") {
		addField(it, "isolation mode", "spec.defaultNetwork.openshiftSDNConfig.mode")
		addField(it, "routing via the host", "spec.defaultNetwork.ovnKubernetesConfig.gatewayConfig.routingViaHost")
		addField(it, "IPsec", "spec.defaultNetwork.ovnKubernetesConfig.ipsecConfig.mode")
		additional := it.Get("spec", "additionalNetworks")
		add(it, "additional networks", additional, strings.Join(kube.Texts(additional, "name"), ", "))
	}
	for _, it := range p.items("proxies.config.openshift.io") {
		addField(it, "HTTP proxy", "spec.httpProxy")
		addField(it, "HTTPS proxy", "spec.httpsProxy")
		addField(it, "no proxy for", "status.noProxy")
	}
	if table := addTable(p, "settings", "Settings", rows); !collected {
		table.Missing = "the cluster's Network configuration was not collected"
	}
}

func addNodeSubnets(p *pass) {
	hostSubnets := map[string]string{}
	for _, it := range p.items("hostsubnets.network.openshift.io") {
		hostSubnets[it.Name] = it.Text("subnet")
	}
	var blocks []*index.Value
	for _, it := range p.items("networks.config.openshift.io") {
		blocks = it.Each("status", "clusterNetwork")
	}
	var rows []nodeSubnet
	known := false
	for _, n := range p.Nodes {
		it := p.item(n.Object)
		row := nodeSubnet{about: aboutObject(n.Object), Node: n.Name, Subnets: ovnSubnets(it)}
		for _, address := range it.Each("status", "addresses") {
			if address.Text("type") == "InternalIP" {
				row.Addresses = append(row.Addresses, address.Text("address"))
			}
		}
		if subnet := cmp.Or(hostSubnets[n.Name], it.Text("spec", "podCIDR")); len(row.Subnets) == 0 && subnet != "" {
			row.Subnets = []string{subnet}
		}
		if len(row.Subnets) == 0 {
			row.Subnets = subnetByPods(p, n, blocks)
		}
		known = known || len(row.Subnets) > 0
		rows = append(rows, row)
	}
	table := addTable(p, "subnets", "Nodes", rows)
	if len(rows) == 0 {
		table.Missing = "no Nodes were collected"
	} else if !known {
		table.Missing = "the nodes do not state their subnets, and neither HostSubnets nor pods were collected"
	}
}

// subnetByPods works a node's subnet out from a running pod's address, as a must-gather has no HostSubnets.
func subnetByPods(p *pass, n *index.Node, clusterNetwork []*index.Value) []string {
	for _, pod := range p.Pods {
		address, err := netip.ParseAddr(pod.IP)
		if pod.Node != n.Name || pod.Phase != "Running" || err != nil {
			continue
		}
		for _, block := range clusterNetwork {
			whole, err := netip.ParsePrefix(block.Text("cidr"))
			if bits := block.Int("hostPrefix"); err == nil && whole.Contains(address) && bits >= whole.Bits() {
				return []string{netip.PrefixFrom(address, bits).Masked().String()}
			}
		}
	}
	return nil
}

// ovnSubnets reads an annotation whose value has been one subnet in some releases, and a list in others.
func ovnSubnets(node kube.Item) []string {
	annotation := []byte(node.Annotation("k8s.ovn.org/node-subnets"))
	var several struct{ Default []string }
	if json.Unmarshal(annotation, &several) == nil {
		return several.Default
	}
	var one struct{ Default string }
	if json.Unmarshal(annotation, &one) == nil {
		return []string{one.Default}
	}
	return nil
}

func addOutages(p *pass) {
	checks := p.items("podnetworkconnectivitychecks")
	var rows []outage
	failing := 0
	for _, check := range checks {
		own := outagesOf(check, p.Now)
		if slices.ContainsFunc(own, func(o outage) bool { return o.Ongoing }) {
			failing++
		}
		rows = append(rows, own...)
	}
	slices.SortStableFunc(rows, func(a, b outage) int {
		return cmp.Or(cmp.Compare(b.severity, a.severity), cmp.Compare(b.Start, a.Start))
	})
	table := addTable(p, "outages", "Outages, newest first", rows)
	table.Top = 20
	if len(checks) == 0 {
		table.Missing = "no PodNetworkConnectivityChecks were collected"
		return
	}
	p.say("%d of %s failing, and they record %s.",
		failing, prose.Count(len(checks), "connectivity check"), prose.Count(len(rows), "outage"))
}

func outagesOf(check kube.Item, now index.Time) (rows []outage) {
	from, to, _ := strings.Cut(strings.TrimPrefix(check.Name, "network-check-source-"), "-to-")
	to = strings.TrimSpace(to + " " + check.Text("spec", "targetEndpoint"))
	add := func(v *index.Value, start, end index.Time, message string) {
		row := outage{Start: start, End: end, From: from, To: to, Message: message}
		row.Lasted = between(start, cmp.Or(end, now))
		row.about = about{object: check.Ref, origin: check.Origin.At(v)}
		rows = append(rows, row)
	}
	for _, v := range check.Each("status", "outages") {
		message := v.Text("message")
		if logs := v.Each("startLogs"); len(logs) > 0 {
			message = logs[0].Text("message")
		}
		add(v, index.ParseTime(v.Text("start")), index.ParseTime(v.Text("end")), message)
	}
	reachable := check.Condition("Reachable")
	open := slices.IndexFunc(rows, func(o outage) bool { return o.End == 0 })
	if reachable.Text("status") == index.False && open < 0 {
		open = len(rows)
		add(reachable, index.ParseTime(reachable.Text("lastTransitionTime")), 0, reachable.Text("message"))
	}
	if open >= 0 && !reachable.Bool("status") {
		rows[open].Ongoing, rows[open].severity = true, index.Error
	}
	return rows
}
