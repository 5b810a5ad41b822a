package show

import (
	"slices"

	"inquest/index"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

var nodesTopic = &Topic{
	Name:    "nodes",
	Answers: "roles, state, requests and limits against what is allocatable, pods, taints and reboots",
	run:     showNodes,
}

type node struct {
	about
	Name   string   `show:"name"`
	Roles  []string `show:"roles"`
	Status string   `show:"status"`
	Pods   *int     `show:"pods"`

	CPU           *cores   `show:"cpu"`
	CPURequested  *percent `show:"cpuRequests"`
	CPULimited    *percent `show:"cpuLimits"`
	Memory        *size    `show:"memory"`
	MemoryAsked   *percent `show:"memoryRequests"`
	MemoryLimited *percent `show:"memoryLimits"`

	Reboots    *int       `show:"reboots"`
	LastReboot index.Time `show:"lastReboot,wide"`
	Taints     []string   `show:"taints"`

	MostPods        *int   `show:"maxPods,wide"`
	RequestedCores  *cores `show:"requestedCores,wide"`
	RequestedMemory *size  `show:"requestedMemory,wide"`
	Kubelet         string `show:"kubelet,wide"`
}

func showNodes(p *pass) {
	var rows []node
	var unready []string
	for _, n := range p.Nodes {
		rows = append(rows, nodeOf(p, n))
		if !n.Conditions.Get("Ready").Is(index.True) {
			unready = append(unready, n.Name)
		}
	}
	table := addTable(p, "nodes", "Nodes", rows)
	if len(rows) == 0 {
		table.Missing = "no Nodes were collected"
		return
	}
	if len(unready) > 0 {
		p.say("%d of %s ready; not %s.", len(rows)-len(unready), prose.Count(len(rows), "node"), prose.List(unready))
	} else {
		p.say("%d of %s ready.", len(rows), prose.Count(len(rows), "node"))
	}
	if len(p.Pods) == 0 {
		table.Missing = "no pods were collected, so requests and limits are not known"
		return
	}
	sayCommitment(p, rows)
	if !p.Collected(p.Kind("pods"), "") {
		table.Missing = "only the pods of the namespaces that were collected count; those of others would add to them"
	}
}

var nodeTroubles = []string{"MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable"}

func nodeOf(p *pass, n *index.Node) node {
	it := p.item(n.Object)
	allocatable := kube.ResourcesOf(it.Get("status", "allocatable"))
	row := node{
		about: aboutObject(n.Object), Name: n.Name, Roles: n.Roles, Status: kube.NodeStatus(it), Taints: kube.Taints(it),
		Kubelet: it.Text("status", "nodeInfo", "kubeletVersion"),
	}
	if len(allocatable) > 0 {
		row.CPU, row.Memory = new(cores(allocatable.Amount("cpu"))), new(size(allocatable.Amount("memory")))
		row.MostPods = new(int(allocatable.Amount("pods")))
	}
	for _, c := range n.Conditions {
		if c.Is(index.True) && slices.Contains(nodeTroubles, c.Type) {
			row.Status += "," + c.Type
		}
	}
	row.Reboots, row.LastReboot = rebootsOf(p, n)
	if len(p.Pods) > 0 {
		load, err := kube.LoadOf(p.Index, n.Name)
		p.check(err)
		share := func(used kube.Resources, name string) *percent {
			if allocatable.Amount(name) == 0 {
				return nil
			}
			return new(percent(used.Percent(name, allocatable)))
		}
		row.Pods = new(len(load.Pods))
		row.RequestedCores = new(cores(load.Requests.Amount("cpu")))
		row.RequestedMemory = new(size(load.Requests.Amount("memory")))
		row.CPURequested, row.CPULimited = share(load.Requests, "cpu"), share(load.Limits, "cpu")
		row.MemoryAsked, row.MemoryLimited = share(load.Requests, "memory"), share(load.Limits, "memory")
	}
	switch {
	case !n.Conditions.Get("Ready").Is(index.True):
		row.severity = index.Error
	case row.Status != "Ready" || row.isOvercommitted():
		row.severity = index.Warning
	}
	return row
}

// rebootsOf counts those that events and journals still show. Without either, the count is nil.
func rebootsOf(p *pass, n *index.Node) (count *int, last index.Time) {
	if len(p.From(index.SourceEvent)) == 0 && len(p.LogsOf(n.Ref)) == 0 {
		return nil, 0
	}
	count = new(0)
	for _, e := range p.From(index.SourceNode) {
		if e.Object == n.Ref && e.Reason == "Rebooted" {
			*count++
			last = e.Time
		}
	}
	return count, last
}

// isOvercommitted reports whether its pods ask for, or may use, more than the node has.
func (n node) isOvercommitted() bool {
	return slices.ContainsFunc([]*percent{n.CPURequested, n.CPULimited, n.MemoryAsked, n.MemoryLimited},
		func(share *percent) bool { return share != nil && *share > 100 })
}

func sayCommitment(p *pass, nodes []node) {
	var overcommitted []string
	var fullest, resource string
	most := percent(-1)
	for _, n := range nodes {
		if n.isOvercommitted() {
			overcommitted = append(overcommitted, n.Name)
		}
		if n.CPURequested != nil && *n.CPURequested > most {
			fullest, resource, most = n.Name, "CPU", *n.CPURequested
		}
		if n.MemoryAsked != nil && *n.MemoryAsked > most {
			fullest, resource, most = n.Name, "memory", *n.MemoryAsked
		}
	}
	switch {
	case fullest == "":
		p.say("The nodes do not state what is allocatable.")
		return
	case len(overcommitted) > 0:
		p.say("Overcommitted, with requests or limits over 100%%: %s.", prose.List(overcommitted))
	default:
		p.say("No node is overcommitted by the pods in the archive.")
	}
	p.say("The fullest is %s, with %d%% of its %s requested.", fullest, most, resource)
}
