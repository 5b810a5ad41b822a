package index

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// A Node is a node, with what the machine config daemon says of it.
type Node struct {
	*Object
	Roles     []string
	Pool      string
	Addresses []string
	Cordoned  bool
	// State is Done, Working, Degraded or Unreconcilable, and Reason explains the last two.
	State, Reason                string
	CurrentConfig, DesiredConfig string
	// Draining is set while a request to drain the node is unfinished.
	Draining   bool
	Conditions Conditions
}

// Node returns the node of a name, or nil.
func (ix *Index) Node(name string) *Node {
	return findNamed(ix.Nodes, name, func(n *Node) string { return n.Name })
}

// IsMaster reports whether n is a control-plane node.
func (n *Node) IsMaster() bool {
	return slices.Contains(n.Roles, "master") || slices.Contains(n.Roles, "control-plane")
}

// IsUpdating reports whether n is on its way to another config.
func (n *Node) IsUpdating() bool { return n.CurrentConfig != n.DesiredConfig || n.State == "Working" }

func (l *loader) readNodes() {
	l.decodeAll("Node", func(o *Object, v *Value) {
		annotation := func(name string) string {
			return v.Text("metadata", "annotations", "machineconfiguration.openshift.io/"+name)
		}
		n := &Node{
			Object: o, Cordoned: v.Bool("spec", "unschedulable"), State: annotation("state"), Reason: annotation("reason"),
			CurrentConfig: annotation("currentConfig"), DesiredConfig: annotation("desiredConfig"),
			Draining:   strings.HasPrefix(annotation("desiredDrain"), "drain") && annotation("desiredDrain") != annotation("lastAppliedDrain"),
			Conditions: l.readConditions(SourceNode, o, v, nodeSeverity),
		}
		for _, c := range v.Each("status", "conditions") {
			l.saw(ParseTime(c.Text("lastHeartbeatTime")))
		}
		for _, address := range v.Each("status", "addresses") {
			n.Addresses = append(n.Addresses, address.Text("address"))
		}
		labels := v.Get("metadata", "labels")
		for _, label := range labels.Each() {
			if role, ok := strings.CutPrefix(label.Key(), "node-role.kubernetes.io/"); ok {
				n.Roles = append(n.Roles, role)
			}
		}
		slices.Sort(n.Roles)
		if o.Past {
			return
		}
		n.Pool, l.Nodes = l.poolFor(n, labels), append(l.Nodes, n)
		if p := l.Pool(n.Pool); p != nil {
			p.Nodes = append(p.Nodes, n)
		}
	})
	l.decodeAll("Machine", l.addMachinePhase)
}

func nodeSeverity(condition, status string) Severity {
	switch {
	case condition == "Ready" && status != True:
		return Error
	case status == True && (strings.HasSuffix(condition, "Pressure") || condition == "NetworkUnavailable"):
		return Warning
	}
	return Info
}

func (l *loader) addMachinePhase(o *Object, v *Value) {
	status := v.Get("status")
	phase := status.Text("phase")
	if phase == "" {
		return
	}
	e := Entry{
		Time: cmp.Or(ParseTime(status.Text("lastUpdated")), o.Created), Object: o.Ref, Node: status.Text("nodeRef", "name"),
		Reason: phase, Message: cmp.Or(status.Text("errorMessage"), "The machine is in phase "+phase),
		Origin: o.Origin.At(status.Get("phase")), Source: SourceNode,
	}
	if phase == "Failed" {
		e.Severity = Error
	}
	l.saw(e.Time)
	// lastUpdated moves on without a change of phase, so it is no part of the identity.
	l.addOnce(e, phase)
}

// nodeOf returns the full name of the node that a journal calls host.
func (ix *Index) nodeOf(host string) string { return cmp.Or(ix.nodeByHost[host], host) }

func (l *loader) nameHosts() {
	l.nodeByHost = map[string]string{}
	for _, p := range l.Pods {
		l.nodeByHost[stem(p.Node)] = p.Node
	}
	for _, n := range l.Nodes {
		l.nodeByHost[stem(n.Name)] = n.Name
	}
	for _, n := range l.Nodes {
		l.nodeByHost[n.Name] = n.Name
	}
}

// addNodeEntries recovers reboots and earlier readiness. boots are the reboots that journals show.
func (l *loader) addNodeEntries(events []event, boots []Entry) {
	const sameBoot = 5 * time.Minute
	rebooted := map[string][]Time{}
	addBoot := func(e Entry) {
		if !slices.ContainsFunc(rebooted[e.Node], func(t Time) bool { return t.Sub(e.Time).Abs() < sameBoot }) || e.Actor == "" {
			rebooted[e.Node] = append(rebooted[e.Node], e.Time)
			l.add(e, e.Reason, e.Message)
		}
	}
	for _, e := range events {
		if e.Object.Kind != "Node" {
			continue
		}
		switch e.Reason {
		case "NodeReady":
			l.recordEvent(e, e.Object, "Ready", change{from: False, to: True})
		case "NodeNotReady":
			l.recordEvent(e, e.Object, "Ready", change{from: True, to: False})
		case "Rebooted":
			d := e.derive(SourceNode, e.Object)
			d.Severity, d.Count, d.End = Warning, 1, d.Time // the kubelet repeats it for one boot
			addBoot(d)
		}
	}
	slices.SortFunc(boots, func(a, b Entry) int { return a.Compare(&b) })
	for _, e := range boots {
		addBoot(e)
	}
}
