package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/base/prose"
)

// A Fact is one line of the cluster's summary.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Summary describes the cluster in a few lines. What was not collected is said to be unknown.
func Summary(ix *index.Index, d *diagnose.Diagnosis) []Fact {
	c := ix.Cluster
	cluster := cmp.Or(strings.TrimSpace(c.Name+" "+c.ID), "unknown")
	if c.Platform == "None" {
		cluster += ", with no platform integration"
	} else if c.Platform != "" {
		cluster += " on " + c.Platform
	}
	facts := []Fact{{"Cluster", cluster}, {"Version", VersionState(ix, d)}}
	if p := d.Progress; p != nil {
		state := fmt.Sprintf("started %s; %d of %d operators at %s", p.Started, p.Updated, p.Operators, p.To)
		if len(p.WaitingFor) > 0 {
			state += "; waiting for " + prose.List(p.WaitingFor)
		}
		facts = append(facts, Fact{"Progress", state})
	}
	return append(facts, Fact{"Health", operatorHealth(ix) + "; " + nodeHealth(ix)}, Fact{"Pools", poolStates(ix)}, Fact{"Gathered", gathered(ix)})
}

// VersionState gives the version and how its update stands: "4.12.2 → 4.13.0, stalled after 2h10m".
func VersionState(ix *index.Index, d *diagnose.Diagnosis) string {
	p := d.Progress
	if p == nil {
		if ix.Cluster.Version == "" {
			return "unknown"
		}
		return ix.Cluster.Version + ", no update under way"
	}
	state, move := "updating for ", p.From+" → "+p.To
	if p.From == "" {
		state, move = "installing for ", p.To
	}
	if p.Stalled && p.From == "" {
		state = "the install has stalled after "
	} else if p.Stalled {
		state = "stalled after "
	}
	return move + ", " + state + prose.Duration(ix.Now.Sub(p.Started))
}

func operatorHealth(ix *index.Index) string {
	if len(ix.Operators) == 0 {
		return "operators unknown"
	}
	healthy := 0
	for _, op := range ix.Operators {
		healthy += boolToInt(op.Conditions.Get("Available").Is(index.True) && !op.Degraded().Is(index.True))
	}
	return fmt.Sprintf("%d of %s healthy", healthy, prose.Count(len(ix.Operators), "operator"))
}

func nodeHealth(ix *index.Index) string {
	if len(ix.Nodes) == 0 {
		return "nodes unknown"
	}
	ready := 0
	for _, n := range ix.Nodes {
		ready += boolToInt(n.Conditions.Get("Ready").Is(index.True))
	}
	return fmt.Sprintf("%d of %s ready", ready, prose.Count(len(ix.Nodes), "node"))
}

func poolStates(ix *index.Index) string {
	var states []string
	for _, p := range ix.Pools {
		state := fmt.Sprintf("%s %d of %d updated", p.Name, p.Updated(), p.MachineCount)
		if p.DegradedMachineCount > 0 {
			state += fmt.Sprintf(", %d degraded", p.DegradedMachineCount)
		}
		if p.Paused {
			state += ", paused"
		}
		states = append(states, state)
	}
	return cmp.Or(strings.Join(states, "; "), "unknown")
}

func gathered(ix *index.Index) string {
	var files int
	var size int64
	var end index.Time
	var names []string
	for _, a := range ix.Archives {
		names = append(names, filepath.Base(a.Path))
		files, size, end = files+len(a.Files), size+a.Bytes, max(end, a.GatherEnd)
	}
	when := end.String()
	if end != ix.Now {
		when += "; ages count from " + ix.Now.String()
	}
	if end == 0 {
		when = "at " + when
	}
	return fmt.Sprintf("%s (%s: %s, %s)", when, strings.Join(names, " with "), prose.Count(files, "file"), prose.Bytes(size))
}
