package explain

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
)

// OddOneOut says what some failing pods or nodes have that their healthy siblings lack.
func OddOneOut(g *graph.Graph, failing []index.Ref) Account {
	a := &account{Graph: g}
	var pods []*index.Pod
	var nodes []index.Ref
	for _, r := range failing {
		if pod := g.Index.Pod(r); pod != nil && pod.Node != "" {
			pods = append(pods, pod)
		} else if r.Kind == "Node" && g.Object(r) != nil {
			nodes = append(nodes, r)
		}
	}
	for _, node := range nodes[:min(len(nodes), 3)] {
		sayInstance(a, node)
	}
	if len(pods) > 0 && pods[0].Owner != nil {
		sayOddNodes(a, pods)
	} else if len(pods) == 0 && len(nodes) > 0 {
		var healthy []index.Ref
		for _, node := range g.Index.Nodes {
			if g.Health(node.Ref).State == graph.Healthy && !slices.Contains(nodes, node.Ref) &&
				node.IsMaster() == g.Index.Node(nodes[0].Name).IsMaster() {
				healthy = append(healthy, node.Ref)
			}
		}
		sayOddTraits(a, nodes, healthy)
	}
	return a.Account
}

// sayInstance adds what the cloud says of a node's machine, where that is not running.
func sayInstance(a *account, node index.Ref) {
	for _, edge := range a.Needs(node) {
		state := a.Value(edge.To).Get("metadata", "annotations", "machine.openshift.io/instance-state")
		if word := strings.ToLower(state.Text()); word != "" &&
			!slices.Contains([]string{"running", "active", "poweredon", "provisioned"}, word) {
			a.say("The instance of its Machine, %s, is %s.", edge.To.Name, word)
			a.cite(edge.To, state, "The state of the instance")
		}
	}
}

// sayOddNodes is for pods that fail while others of the same template run.
func sayOddNodes(a *account, pods []*index.Pod) {
	var bad, good []index.Ref
	for _, pod := range pods {
		if node := index.RefTo("Node", "", pod.Node); !slices.Contains(bad, node) {
			bad = append(bad, node)
		}
	}
	for _, sibling := range graph.PodsOf(a.Graph, *pods[0].Owner) {
		node := index.RefTo("Node", "", sibling.Node)
		if a.Health(sibling.Ref).State != graph.Healthy || !sibling.Ready {
			continue
		}
		if slices.Contains(bad, node) {
			return
		}
		good = append(good, node)
	}
	if len(good) > 0 {
		a.say("It fails only on %s; %s of the same template %s well elsewhere.", prose.List(names(bad)),
			prose.Count(len(good), "pod"), prose.Pick(len(good), "runs", "run"))
		sayOddTraits(a, bad, good)
	}
}

// traitsOf returns what may set a node apart.
func traitsOf(a *account, node index.Ref) map[string]string {
	v := a.Value(node)
	labels, info := v.Get("metadata", "labels"), v.Get("status", "nodeInfo")
	return map[string]string{
		"zone": labels.Text("topology.kubernetes.io/zone"), "instance type": labels.Text("node.kubernetes.io/instance-type"),
		"architecture": info.Text("architecture"), "OS image": info.Text("osImage"), "kernel": info.Text("kernelVersion"),
		"config": v.Text("metadata", "annotations", "machineconfiguration.openshift.io/currentConfig"),
	}
}

// sayOddTraits names the traits that all the bad nodes share and no good one has.
func sayOddTraits(a *account, bad, good []index.Ref) {
	if len(good) == 0 {
		return
	}
	const enough = 50
	var badTraits, goodTraits []map[string]string
	for _, node := range bad[:min(len(bad), enough)] {
		badTraits = append(badTraits, traitsOf(a, node))
	}
	for _, node := range good {
		goodTraits = append(goodTraits, traitsOf(a, node))
	}
	for _, trait := range []string{"architecture", "OS image", "kernel", "config", "instance type", "zone"} {
		value := badTraits[0][trait]
		has := func(traits map[string]string) bool { return traits[trait] == value }
		lacks := func(traits map[string]string) bool { return traits[trait] != value }
		// Each of a few nodes has a zone of its own, so one node's zone says nothing.
		if value != "" && !slices.ContainsFunc(badTraits, lacks) && !slices.ContainsFunc(goodTraits, has) &&
			(trait != "zone" || len(bad) > 1) {
			a.say("Unlike the healthy ones, %s the %s %s.", prose.Subject(names(bad), "node", "has", "have"), trait, value)
			return
		}
	}
}
