package facts

import (
	"inquest/index"
	"inquest/internal/analysis/diagnose"
)

// StaticPodKinds gives the kind of each static pod operator's own resource.
var StaticPodKinds = map[string]string{
	"etcd":                    "Etcd",
	"kube-apiserver":          "KubeAPIServer",
	"kube-controller-manager": "KubeControllerManager",
	"kube-scheduler":          "KubeScheduler",
}

// A Rollout is where a static pod operator's revisions stand.
type Rollout struct {
	*index.Object // nil where it was not collected
	Latest        int
	Nodes         []NodeRevision
}

// A NodeRevision is where one node stands in a Rollout.
type NodeRevision struct {
	Node                    string
	Current, Target, Failed int
	Status                  *index.Value
}

// Failing is false for a failure that the node has since got past.
func (n NodeRevision) Failing() bool {
	return n.Failed > n.Current && (n.Target == 0 || n.Failed >= n.Target)
}

// RolloutOf reads the revisions from a static pod operator's resource.
func RolloutOf(p *diagnose.Pass, operator string) Rollout {
	r := Rollout{Object: p.Object(index.RefTo(StaticPodKinds[operator], "", "cluster"))}
	status := p.Decode(r.Object).Get("status")
	r.Latest = status.Int("latestAvailableRevision")
	for _, v := range status.Each("nodeStatuses") {
		r.Nodes = append(
			r.Nodes,
			NodeRevision{
				Node:    v.Text("nodeName"),
				Current: v.Int("currentRevision"),
				Target:  v.Int("targetRevision"),
				Failed:  v.Int("lastFailedRevision"),
				Status:  v,
			},
		)
	}
	return r
}

// Revisions gives the current revision of each node.
func (r Rollout) Revisions() map[string]int {
	revisions := map[string]int{}
	for _, n := range r.Nodes {
		revisions[n.Node] = n.Current
	}
	return revisions
}
