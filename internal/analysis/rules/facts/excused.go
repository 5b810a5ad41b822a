package facts

import (
	"inquest/index"
	"inquest/internal/analysis/diagnose"
)

// Excused returns the objects whose state a built-in rule has looked at, and found to be expected.
func Excused(p *diagnose.Pass) map[index.Ref]bool {
	excused := map[index.Ref]bool{}
	for _, f := range p.Findings() {
		if f.Severity == diagnose.Info && !f.Over && f.Role.Layer == diagnose.State {
			for _, r := range f.Subjects {
				excused[r] = excused[r] || r.Kind != "Node" || r == f.Subjects[0]
			}
		}
	}
	return excused
}
