package describe

import "cmp"

func quota(s *subject, f *fields) {
	rows := [][]string{{"Resource", "Used", "Hard"}}
	for _, hard := range cmp.Or(s.Get("status", "hard"), s.Get("spec", "hard")).Each() {
		rows = append(rows, []string{hard.Key(), cmp.Or(s.Text("status", "used", hard.Key()), "<unknown>"), hard.Text()})
	}
	f.tree("Scopes", s.Get("spec", "scopes"))
	f.tree("Scope Selector", s.Get("spec", "scopeSelector"))
	*f = append(*f, Field{Name: "Resources", Rows: rows})
}
