package describe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"inquest/index"
	"inquest/internal/kube"
)

func node(s *subject, f *fields) {
	spec, status := s.Get("spec"), s.Get("status")
	f.add("Status", kube.NodeStatus(s.Item))
	if n := s.ix.Node(s.Name); n != nil {
		f.addOrNone("Roles", strings.Join(n.Roles, ","))
		f.add("Pool", n.Pool)
	}
	f.addOrNone("Taints", kube.Taints(s.Item)...)
	f.add("Unschedulable", strconv.FormatBool(spec.Bool("unschedulable")))
	f.group("Addresses", func(f *fields) {
		for _, address := range status.Each("addresses") {
			f.add(address.Text("type"), address.Text("address"))
		}
	})
	f.group("Capacity", func(f *fields) { quantities(f, status.Get("capacity")) })
	f.group("Allocatable", func(f *fields) { quantities(f, status.Get("allocatable")) })
	f.tree("System Info", status.Get("nodeInfo"))
	f.add("Pod CIDR", spec.Text("podCIDR"))
	f.add("Provider ID", spec.Text("providerID"))
	if len(s.ix.Pods) == 0 {
		f.add("Non-terminated Pods", notCollected)
		return
	}
	nodeLoad(s, f, kube.ResourcesOf(status.Get("allocatable")))
}

func nodeLoad(s *subject, f *fields, allocatable kube.Resources) {
	load, err := kube.LoadOf(s.ix, s.Name)
	s.check(err)
	share := func(used kube.Resources, name string) string {
		return fmt.Sprintf("%s (%d%%)", used.Text(name), used.Percent(name, allocatable))
	}
	var rows [][]string
	for _, p := range load.Pods {
		requests, limits := kube.Requests(p.Get("spec")), kube.Limits(p.Get("spec"))
		rows = append(rows, []string{
			p.Namespace, p.Name, share(requests, "cpu"), share(limits, "cpu"), share(requests, "memory"),
			share(limits, "memory"), s.age(p.Created),
		})
	}
	count := fmt.Sprintf("(%d in total)", len(rows))
	if !s.collected("pods") {
		count = fmt.Sprintf("(%d in the namespaces that were collected)", len(rows))
	}
	pods := Field{Name: "Non-terminated Pods", Lines: []string{count}}
	if len(rows) > 0 {
		headings := []string{"Namespace", "Name", "CPU Requests", "CPU Limits", "Memory Requests", "Memory Limits", "Age"}
		pods.Rows = slices.Insert(rows, 0, headings)
	}
	*f = append(*f, pods)

	names := []string{"cpu", "memory", "ephemeral-storage"}
	for _, name := range slices.Sorted(maps.Keys(allocatable)) {
		if name != "pods" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	var totals [][]string
	for _, name := range names {
		totals = append(totals, []string{name, share(load.Requests, name), share(load.Limits, name)})
	}
	f.table("Allocated resources", []string{"Resource", "Requests", "Limits"}, totals)
}

func pool(s *subject, f *fields) {
	spec, status := s.Get("spec"), s.Get("status")
	f.add("Paused", strconv.FormatBool(spec.Bool("paused")))
	f.add("Max Unavailable", cmp.Or(spec.Text("maxUnavailable"), "1"))
	f.addOrNone("Node Selector", kube.Selector(spec.Get("nodeSelector")).String())
	f.addOrNone("MachineConfig Selector", kube.Selector(spec.Get("machineConfigSelector")).String())
	f.addOrNone("Current Config", status.Text("configuration", "name"))
	f.addOrNone("Target Config", spec.Text("configuration", "name"))
	sources := cmp.Or(spec.Get("configuration", "source"), status.Get("configuration", "source"))
	f.add("Sources", kube.Texts(sources, "name")...)
	f.add("Machines", fmt.Sprintf("%d total | %d updated | %d ready | %d unavailable | %d degraded",
		status.Int("machineCount"), status.Int("updatedMachineCount"), status.Int("readyMachineCount"),
		status.Int("unavailableMachineCount"), status.Int("degradedMachineCount")))
	f.members(spec, "paused", "maxUnavailable", "nodeSelector", "machineConfigSelector", "configuration")
	var rows [][]string
	for _, n := range s.ix.Nodes {
		if n.Pool == s.Name {
			rows = append(rows, []string{n.Name, readiness(n), n.State, n.CurrentConfig, n.DesiredConfig, n.Reason})
		}
	}
	f.table("Nodes", []string{"Name", "Status", "State", "Current Config", "Desired Config", "Reason"}, rows)
}

func readiness(n *index.Node) string {
	v, _ := n.Decode() // the index has read it before
	return kube.NodeStatus(kube.Item{Object: n.Object, Value: v})
}
