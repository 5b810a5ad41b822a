package cause

import (
	"maps"
	"path"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/kube"
	"inquest/internal/kube/ignition"
)

// flawedMachineConfig redoes the validation of the users' MachineConfigs, for an error that tells of one.
func flawedMachineConfig(q *inquiry) {
	said := q.says("ignition", "config is not valid", "failed to render")
	for _, r := range q.reads {
		if said == 0 || r.Kind != "MachineConfig" {
			continue
		}
		for _, flaw := range ignition.Flaws(q.Value(r)) {
			q.suspect(q.fieldOf(r, flaw.Field), Violates, said, "%s", flaw.Why)
		}
	}
}

// newMachineConfig proposes what brings the files in which a failing node's new rendered config differs from its last.
func newMachineConfig(q *inquiry) {
	node := q.Index.Node(q.object.Name)
	if q.object.Kind != "Node" || node == nil || node.Draining || q.Index.Pool(node.Pool) == nil {
		return
	}
	if slices.ContainsFunc(q.suspects, func(s *Suspect) bool {
		return s.Object == q.object && s.strength(Governs) >= 0.85*q.weight
	}) {
		return // the error is of a kind that lies with the node, whatever config it takes
	}
	old := contentsOf(q.Value(index.RefTo("MachineConfig", "", node.CurrentConfig)))
	target := contentsOf(q.Value(index.RefTo("MachineConfig", "", node.DesiredConfig)))
	if len(old) == 0 || len(target) == 0 ||
		old["osImageURL"] != target["osImageURL"] && q.Index.Cluster.Version != q.Index.Cluster.Desired { // in a whole release, no one change stands out
		return
	}
	if len(target) < len(old)/2 {
		q.suspect(
			q.fieldAt(q.Index.Pool(node.Pool).Ref, nil, "spec", "machineConfigSelector"),
			Violates,
			1,
			"the config that it selects has only %d of the node's %d files and settings",
			len(target),
			len(old),
		)
		return
	}
	for _, name := range q.Index.Pool(node.Pool).Sources {
		source := index.RefTo("MachineConfig", "", name)
		contents := contentsOf(q.Value(source))
		for _, part := range slices.Sorted(maps.Keys(contents)) {
			if content := contents[part]; !strings.Contains(target[part], content) || strings.Contains(old[part], content) {
				continue
			}
			field := q.fieldAt(source, nil, "spec", part)
			for _, at := range q.read(source).fields {
				if field.Steps == nil && last(at).Item && (last(at).Name == part || last(at).Name == path.Base(part)) {
					field = q.field(source, at)
				}
			}
			if field.Steps == nil {
				field = q.whole(source)
			}
			q.suspect(field, Differs, 1, "it is what changes %s in the node's new config, %s", part, node.DesiredConfig)
			q.suspect(field, Changed, 1, "the node failed as it took that config")
		}
	}
}

// contentsOf returns what a MachineConfig puts on a node: its files and units by path, and its other settings by name.
func contentsOf(config *index.Value) map[string]string {
	contents := map[string]string{}
	for _, file := range ignition.Files(config) {
		contents[file.Path] = file.State + "\n" + file.Content
	}
	for _, field := range config.Each("spec") {
		if text := field.Text() + strings.Join(kube.Texts(field), " "); field.Key() != "config" && text != "" && text != "false" {
			contents[field.Key()] = text
		}
	}
	return contents
}
