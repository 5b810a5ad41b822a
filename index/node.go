package index

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index/internal/layout"
	"inquest/index/internal/logstore"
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
	// CurrentImage and DesiredImage are set where its pool builds an OS image.
	CurrentImage, DesiredImage string
	// Draining is set while a request to drain the node is unfinished.
	Draining   bool
	Conditions Conditions

	stateAt Origin // of Reason, or else of State
}

// IsMaster reports whether n is a control-plane node.
func (n *Node) IsMaster() bool {
	return slices.Contains(n.Roles, "master") || slices.Contains(n.Roles, "control-plane")
}

// IsUpdating reports whether n is on its way to another config.
func (n *Node) IsUpdating() bool {
	return n.CurrentConfig != n.DesiredConfig || n.CurrentImage != n.DesiredImage || n.State == "Working"
}

// configAnnotation starts the names of the annotations that the machine config daemon keeps on its node.
const configAnnotation = "machineconfiguration.openshift.io/"

func readNodes(a *assembly) {
	a.decodeAll("Node", func(o *Object, v *Value) {
		annotation := func(name string) string {
			return v.Text("metadata", "annotations", configAnnotation+name)
		}
		n := &Node{
			Object: o, Cordoned: v.Bool("spec", "unschedulable"), State: annotation("state"), Reason: annotation("reason"),
			CurrentConfig: annotation("currentConfig"), DesiredConfig: annotation("desiredConfig"),
			CurrentImage: annotation("currentImage"), DesiredImage: annotation("desiredImage"),
			Draining: strings.HasPrefix(annotation("desiredDrain"), "drain") &&
				annotation("desiredDrain") != annotation("lastAppliedDrain"),
			Conditions: readConditions(a, SourceNode, o, v, nodeSeverity),
		}
		annotations := v.Get("metadata", "annotations")
		n.stateAt = o.Origin.At(annotations.Get(configAnnotation + "state")).At(annotations.Get(configAnnotation + "reason"))
		for _, c := range v.Each("status", "conditions") {
			beat := ParseTime(c.Text("lastHeartbeatTime"))
			a.saw(beat)
			a.heartbeat = a.heartbeat || beat != 0 && !o.past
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
		if o.past {
			return
		}
		n.Pool = poolFor(a.ix, n, labels)
		a.ix.Nodes = append(a.ix.Nodes, n)
		if p := a.ix.Pool(n.Pool); p != nil {
			p.Nodes = append(p.Nodes, n)
		}
	})
	a.decodeAll("Machine", func(o *Object, v *Value) { addMachinePhase(a, o, v) })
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

func addMachinePhase(a *assembly, o *Object, v *Value) {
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
	a.saw(e.Time)
	// lastUpdated moves on without a change of phase, so it is no part of the identity.
	a.timeline.addOnce(e, phase)
}

func nameHosts(ix *Index) {
	ix.hosts = logstore.Hosts{}
	for _, p := range ix.Pods {
		ix.hosts[layout.Stem(p.Node)] = p.Node
	}
	for _, n := range ix.Nodes {
		ix.hosts[layout.Stem(n.Name)] = n.Name
	}
	for _, n := range ix.Nodes {
		ix.hosts[n.Name] = n.Name
	}
}

// addNodeEntries recovers reboots and earlier readiness. boots are the reboots that journals show.
func addNodeEntries(a *assembly, events []event, boots []Entry) {
	const sameBoot = 5 * time.Minute
	rebooted := map[string][]Time{}
	addBoot := func(e Entry) {
		if !slices.ContainsFunc(rebooted[e.Node], func(t Time) bool { return t.Sub(e.Time).Abs() < sameBoot }) || e.Actor == "" {
			rebooted[e.Node] = append(rebooted[e.Node], e.Time)
			a.timeline.add(e, e.Reason, e.Message)
		}
	}
	for _, e := range events {
		if e.Object.Kind != "Node" {
			continue
		}
		switch e.Reason {
		case "NodeReady":
			a.history.recordEvent(e, e.Object, "Ready", change{from: False, to: True})
		case "NodeNotReady":
			a.history.recordEvent(e, e.Object, "Ready", change{from: True, to: False})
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
