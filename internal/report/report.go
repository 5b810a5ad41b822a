// Package report writes findings and entries as text, JSON and HTML. All text
// from an archive passes through one Masker on its way out.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"inquest/archive"
	"inquest/index"
	"inquest/internal/diagnose"
	"inquest/internal/prose"
)

// A Report writes the output that is made to be passed on.
type Report struct {
	*index.Index
	// Masker is nil where credentials are to be shown.
	*Masker
}

// New returns a Report of ix that masks credentials unless showSecrets is set.
func New(ix *index.Index, showSecrets bool) *Report {
	if showSecrets {
		return &Report{Index: ix}
	}
	return &Report{ix, NewMasker(ix)}
}

// Label is what an entry's line shows before its message: its condition, reason or container.
func Label(e *index.Entry) string {
	switch {
	case e.Condition != "" && !e.Derived:
		return strings.TrimSpace(e.Condition + "=" + e.Status + " " + e.Reason)
	case e.Source == index.SourceLog:
		return strings.TrimSpace(e.Actor + " " + e.Reason)
	case e.Source == index.SourceAudit:
		return ""
	}
	return e.Reason
}

// Headline puts an entry's count, label and message together, on as many lines as the message has.
func Headline(e *index.Entry) string {
	text := Label(e)
	if text != "" && e.Message != "" {
		text += ": "
	}
	if e.Count > 1 {
		text = "×" + prose.Number(e.Count) + " " + text
	}
	return text + e.Message
}

// Brief is Headline for one row. Of an operator's changed message, it gives only what is new.
func Brief(e *index.Entry) string {
	if e.Reason != "OperatorStatusChanged" {
		return Headline(e)
	}
	var parts []string
	changes := e.Changes()
	for _, c := range changes {
		switch added, removed := prose.LinesOnlyIn(c.To, c.From), prose.LinesOnlyIn(c.From, c.To); {
		case !c.MessageOnly:
			parts = append(parts, strings.TrimSpace(c.Condition+" "+c.From)+" → "+c.To)
		case len(added) > 0:
			parts = append(parts, c.Condition+" message + "+added[0])
		default:
			parts = append(parts, c.Condition+" message − "+strings.Join(removed, " "))
		}
	}
	if len(parts) == 0 {
		return Headline(e)
	}
	return Headline(&index.Entry{Count: e.Count, Reason: changes[0].Operator, Message: strings.Join(parts, "; ")})
}

// ByReason brings together the links that have one reason, in the order of the best of each.
func ByReason(links []index.Link) []index.Link {
	first := func(link index.Link) int {
		return slices.IndexFunc(links, func(other index.Link) bool { return other.Why == link.Why })
	}
	return slices.SortedStableFunc(slices.Values(links), func(a, b index.Link) int { return first(a) - first(b) })
}

// ObjectName is the entry's object for a narrow column: its node's domain is left out.
func ObjectName(e *index.Entry) string {
	name := e.Object.Short()
	if _, domain, ok := strings.Cut(e.Node, "."); ok && strings.ContainsAny(domain, "abcdefghijklmnopqrstuvwxyz") {
		name = strings.TrimSuffix(name, "."+domain)
	}
	return cmp.Or(name, "-")
}

// Letter marks a severity in one column, so that colour is never the only sign of it.
func Letter(s index.Severity) string { return [...]string{"·", "W", "E"}[s] }

// A Fact is one line of the cluster's summary.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Summary describes the cluster in a few lines. What was not collected is said to be unknown.
func Summary(ix *index.Index, d *diagnose.Diagnosis) []Fact {
	c := ix.Cluster
	cluster := cmp.Or(strings.TrimSpace(c.Name+" "+c.ID), "unknown")
	if c.Platform != "" {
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
	if p.Stalled {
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
		state := fmt.Sprintf("%s %d of %d updated", p.Name, p.UpdatedMachineCount, p.MachineCount)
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
	for _, a := range ix.Archives {
		files, size, end = files+len(a.Files), size+a.Bytes, max(end, a.GatherEnd)
	}
	when := end.String()
	if end != ix.Now {
		when += "; ages count from " + ix.Now.String()
	}
	if end == 0 {
		when = "at " + when
	}
	return fmt.Sprintf("%s (%s, %s)", when, prose.Count(files, "file"), prose.Bytes(size))
}

// Paths shortens origins by the folders above the must-gather layout, which in real archives fill a line.
type Paths struct {
	// Root is what is left out: "", or a path that ends in "/".
	Root     string
	archives []*index.Archive
}

// PathsOf finds the root of the first archive of ix.
func PathsOf(ix *index.Index) Paths {
	p := Paths{archives: ix.Archives}
	for _, f := range ix.Archives[0].Files {
		for _, top := range []string{"/cluster-scoped-resources/", "/namespaces/"} {
			if root, _, found := strings.Cut("/"+f.Path, top); found {
				p.Root = strings.TrimPrefix(root+"/", "/")
				return p
			}
		}
	}
	return p
}

// Short gives o as file:line, below Root. An origin in a later archive starts with that archive's path.
func (p Paths) Short(o index.Origin) string {
	if o.Archive > 0 {
		return p.archives[o.Archive].Path + "!/" + o.String()
	}
	return strings.TrimPrefix(o.String(), p.Root)
}

// ProblemText gives a problem with its whole path. It is not masked.
func ProblemText(ix *index.Index, p index.Problem) string {
	text := p.Message
	if p.File != "" {
		text = Paths{archives: ix.Archives}.Short(p.Origin) + ": " + text
	}
	if p.Damage {
		return "damaged: " + text
	}
	return "note: " + text
}

// Loading words the progress of a load.
func Loading(p *archive.Progress) string {
	text := fmt.Sprintf("%s, %s", prose.Count(int(p.Files.Load()), "file"), prose.Bytes(p.Unpacked.Load()))
	switch read, total := p.Read.Load(), p.Total.Load(); {
	case total == 0:
		return "Reading: " + text
	case read >= total:
		return "Indexing: " + text
	default:
		return fmt.Sprintf("Reading %d%%: %s", 100*read/total, text)
	}
}
