package update

import (
	"slices"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/facts"
)

// ProgressOf returns how far the install or update has come, or nil if there is none.
func ProgressOf(p *diagnose.Pass) *diagnose.Progress {
	history := p.Cluster.History
	if p.Update == nil && len(facts.PoolsBehindUpdate(p)) == 0 {
		return nil
	}
	progress := &diagnose.Progress{
		To:        history[0].Version,
		Started:   history[0].Started,
		Operators: len(p.Operators),
		Stalled:   slices.ContainsFunc(p.Found(Stalled), isCritical),
	}
	if len(history) > 1 {
		progress.From = history[1].Version
	}
	for _, op := range p.Operators {
		if op.Version == progress.To {
			progress.Updated++
		}
	}
	if p.Update != nil {
		progress.WaitingFor = facts.Awaited(p)
	}
	return progress
}

func isCritical(f *diagnose.Finding) bool { return f.Severity == diagnose.Critical }
