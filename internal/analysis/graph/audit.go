package graph

import (
	"slices"
	"strings"

	"inquest/index"
)

// IsPersonsWrite reports whether an entry is of a write that succeeded, by anyone but the cluster's own accounts.
func IsPersonsWrite(e *index.Entry) bool {
	return e.Source == index.SourceAudit && strings.HasPrefix(e.Status, "2") && (!strings.HasPrefix(e.Actor, "system:") || e.Actor == "system:admin")
}

// LastWritesToAbsent returns a person's last write to each object that is gone or was not collected, the latest first.
func LastWritesToAbsent(g *Graph) []*index.Entry { return g.absentWrites() }

func findAbsentWrites(g *Graph) (writes []*index.Entry) {
	seen := map[index.Ref]bool{}
	for _, e := range slices.Backward(g.Index.From(index.SourceAudit)) {
		if r := e.Object; IsPersonsWrite(e) && r.Name != "" && r.Kind != "Pod" && !seen[r] && g.Object(r) == nil {
			seen[r], writes = true, append(writes, e)
		}
	}
	return writes
}
