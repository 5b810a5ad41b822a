// Package report writes findings and entries as text, JSON and HTML. It reads a
// case's masked index, so what it cuts or rewords holds no credential.
package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"inquest/archive"
	"inquest/index"
	"inquest/internal/base/prose"
	"inquest/internal/casefile"
)

// A Report writes the output that is made to be passed on.
type Report struct {
	*casefile.Case
}

// Of returns the Report of a case.
func Of(c *casefile.Case) *Report { return &Report{Case: c} }

// Names returns the names of the case's archives, for the head of what is written about them.
func (r *Report) Names() []string {
	return each(r.Archives, func(a *index.Archive) string {
		name := filepath.Base(a.Path)
		// A folder such as "." has a name too, but none for which there is a stand-in.
		if whole, err := filepath.Abs(a.Path); err == nil && (name == "." || name == "..") && r.Anonymizer == nil {
			return filepath.Base(whole)
		}
		return name
	})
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

// ObjectName is the entry's object for a narrow column.
func ObjectName(e *index.Entry) string { return cmp.Or(WithoutDomain(e.Object.Short(), e.Node), "-") }

// WithoutDomain takes a node's domain out of a name, where it would crowd out what tells names apart.
func WithoutDomain(name, node string) string {
	if _, domain, ok := strings.Cut(node, "."); ok && strings.ContainsAny(domain, "abcdefghijklmnopqrstuvwxyz") {
		return strings.Replace(name, "."+domain, "", 1)
	}
	return name
}

// Letter marks a severity in one column, so that colour is never the only sign of it.
func Letter(s index.Severity) string { return [...]string{"·", "W", "E"}[s] }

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

func boolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}
