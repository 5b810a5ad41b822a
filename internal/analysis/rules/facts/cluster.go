package facts

import (
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
)

// The topologies of a control plane that rules treat apart.
const (
	TwoNodes = "DualReplica"
	Hosted   = "External"
)

// Settling reports whether a state began under 10 minutes ago in a cluster that is still being installed.
// Its parts come up in no fixed order, so each is broken for a while. An unknown start counts as the install's.
func Settling(p *diagnose.Pass, since index.Time) bool {
	if p.Update == nil || len(p.Cluster.History) > 1 {
		return false
	}
	return !p.Lasted(max(since, p.Update.Started), 10*time.Minute)
}

// Conditions returns the conditions of an object, which may be nil.
func Conditions(p *diagnose.Pass, o *index.Object) index.Conditions {
	return index.ConditionsOf(o, p.Decode(o))
}
