package cause

import (
	"cmp"
	"slices"
	"time"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
)

// peers proposes what a failing object has or lacks beside its healthy siblings.
func peers(q *inquiry) {
	switch {
	case q.pod != nil && q.pod.Owner != nil && q.pod.Node != "" && q.health.State >= graph.Progressing:
		oddNode(q)
	case q.object.Kind == "Machine", q.object.Kind == "MachineSet", q.object.Kind == "MachineConfigPool", q.object.Kind == "BareMetalHost":
		oddFields(q)
	}
}

// oddNode is for pods that fail on one node, while those of the same template run on others.
func oddNode(q *inquiry) {
	good := 0
	for _, sibling := range graph.PodsOf(q.Graph, *q.pod.Owner) {
		if healthy := q.Health(sibling.Ref).State == graph.Healthy && sibling.Ready; healthy == (sibling.Node == q.pod.Node) {
			return
		} else if healthy && sibling.Created >= q.pod.Created.Add(-10*time.Minute) || healthy && q.pod.Owner.Kind == "DaemonSet" {
			good++ // an older pod may only have read its settings before they broke
		}
	}
	if good > 0 {
		q.suspect(
			q.whole(index.RefTo("Node", "", q.pod.Node)),
			Differs,
			min(0.6+0.2*float64(good), 1),
			"the same template runs well on %s",
			prose.Count(good, "other node"),
		)
	}
}

// oddFields proposes the fields in which the healthy objects of a kind agree, and the failing one does not.
func oddFields(q *inquiry) {
	const enough = 8
	var siblings []*object
	for _, r := range q.OfKind(q.object.Group, q.object.Kind, q.object.Namespace) {
		sameRole := graph.LabelsOf(q.Graph, r).Text(machineRole) == graph.LabelsOf(q.Graph, q.object).Text(machineRole)
		if len(siblings) < enough && sameRole && q.Health(r).State == graph.Healthy && r != q.object {
			siblings = append(siblings, q.read(r))
		}
	}
	if len(siblings) < 2 {
		return
	}
	for _, path := range q.read(q.object).fields {
		if path[0].Name != "spec" || !isLeaf(path) {
			continue
		}
		usual := siblings[0].at(path.String()).Value()
		agree := !slices.ContainsFunc(siblings, func(o *object) bool { return o.at(path.String()).Value().Text() != usual.Text() })
		if agree && usual.Text() != path.Value().Text() {
			q.suspect(q.field(q.object, path), Differs, 1, "its healthy siblings have %s", cmp.Or(shown(q.object, usual), "no such setting")).Want = usual.Text()
			spokenOf(q, q.field(q.object, path))
		}
	}
}

const machineRole = "machine.openshift.io/cluster-api-machine-role"
