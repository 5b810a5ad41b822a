package report

import (
	"strings"

	"inquest/index"
	"inquest/internal/analysis/cause"
)

// suspectRow words a suspect: its field and value, who changed it, and why it is suspected.
func suspectRow(label string, s *cause.Suspect, q quotation) Row {
	row := Row{Label: label, Text: suspectText(s), Origin: s.Origin}
	for _, note := range []string{changeText(s), reasonText(s, q)} {
		if note != "" {
			row.Notes = append(row.Notes, note)
		}
	}
	return row
}

func suspectText(s *cause.Suspect) string {
	text := settingName(s.Object)
	switch {
	case s.Path == "" && s.Has(cause.Missing):
		return text + " does not exist"
	case s.Path == "":
		return text
	case s.Value != "":
		text += ": " + s.Path + " = " + s.Value
	case s.Steps == nil:
		text += ": " + s.Path + " is not set"
	default:
		text += ": " + s.Path
	}
	if s.Was != "" && s.Was != s.Value {
		text += " (was " + s.Was + ")"
	}
	return text
}

// settingName tells an operator's resource from the cluster's setting of the same kind and name.
func settingName(r index.Ref) string {
	if group, ok := strings.CutSuffix(r.Group, ".openshift.io"); ok && r.Name == "cluster" {
		return strings.ToLower(r.Kind) + "." + group + "/" + r.Name
	}
	return r.String()
}

func changeText(s *cause.Suspect) string {
	var text string
	if s.ChangedBy != "" {
		text = " by " + s.ChangedBy
	}
	if s.ChangedAt != 0 {
		text += " at " + s.ChangedAt.String()
	}
	switch {
	case text == "":
		return ""
	case s.Path == "":
		return "Written" + text + "."
	case s.Steps == nil:
		return "Changed" + text + "."
	}
	return "Set" + text + "."
}

// reasonText gives the strongest signals that speak for a suspect.
func reasonText(s *cause.Suspect, q quotation) string {
	const most = 2
	var notes []string
	for _, signal := range s.Signals {
		isAgainst := signal.Kind == cause.PeerHasIt || signal.Kind == cause.WorkedSince || signal.Kind == cause.Unrelated
		isSaid := signal.Kind == cause.Customised && s.ChangedBy != "" ||
			signal.Kind == cause.Missing && s.Path == "" && strings.HasSuffix(signal.Note, "does not exist")
		if len(notes) < most && !isAgainst && !isSaid && signal.Note != "" {
			notes = append(notes, strings.TrimSuffix(q.cutFrom(signal.Note), "."))
		}
	}
	if len(notes) == 0 {
		return ""
	}
	return "Why: " + strings.Join(notes, "; ") + "."
}
