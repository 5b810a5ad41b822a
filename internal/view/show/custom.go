package show

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/custom"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

var customTopic = &Topic{
	Name:    "custom",
	Answers: "how the cluster differs from a stock one, with unsupported settings first",
	run:     showCustom,
}

type setting struct {
	about
	Area        string     `show:"area"`
	Name        string     `show:"name"`
	Field       string     `show:"field"`
	By          string     `show:"by"`
	At          index.Time `show:"at"`
	Value       string     `show:"value"`
	Unsupported string     `show:"unsupported"`
}

func showCustom(p *pass) {
	var unsupported, others []setting
	var areas []string
	for _, s := range custom.All(p.graph()) {
		row := settingOf(s)
		switch {
		case s.Unsupported != "":
			row.severity = index.Warning
			unsupported = append(unsupported, row)
		case !s.Part:
			others = append(others, row)
			if !slices.Contains(areas, s.Area) {
				areas = append(areas, s.Area)
			}
		}
	}
	slices.SortStableFunc(others, func(a, b setting) int { return slices.Index(areas, a.Area) - slices.Index(areas, b.Area) })
	first, table := addTable(p, "unsupported", "Unsupported settings", unsupported), addTable(p, "settings", "Other settings", others)
	if !slices.ContainsFunc(
		[]string{"proxies.config.openshift.io", "apiservers.config.openshift.io"},
		func(kind string) bool { return len(p.items(kind)) > 0 },
	) {
		first.Missing = "the cluster's configuration was not collected"
		table.Missing = first.Missing
	}
	if n := len(unsupported); n > 0 {
		p.say("%s %s unsupported.", prose.Count(n, "setting"), prose.Pick(n, "is", "are"))
	}
	if n := len(others); n > 0 {
		p.say("%s %s from a stock cluster: %s.", prose.Count(n, "setting"), prose.Pick(n, "differs", "differ"), strings.Join(areas, ", "))
	} else if table.Missing == "" && len(unsupported) == 0 {
		p.say("No known setting differs from a stock cluster.")
	}
}

func settingOf(s custom.Setting) setting {
	row := setting{
		about: about{object: s.Object, origin: s.Origin}, Area: s.Area, Name: s.Object.String(), Field: s.Path.String(),
		By: s.By, At: s.At, Unsupported: s.Unsupported,
	}
	if s.Installed {
		row.By = "the install"
	}
	if len(s.Path) > 0 {
		row.Value = valueText(s.Path.Value())
	}
	return row
}

// valueText gives a field on one line.
func valueText(v *index.Value) string {
	if !v.IsMap() && !v.IsList() {
		return cmp.Or(prose.OneLine(v.Text()), "(empty)")
	}
	var leaves []string
	kube.Walk(v, nil, func(path kube.Path) bool {
		if leaf := path.Value(); !leaf.IsMap() && !leaf.IsList() && leaf.Text() != "" {
			if step := path[len(path)-1]; step.Item {
				leaves = append(leaves, leaf.Text())
			} else {
				leaves = append(leaves, step.Name+"="+leaf.Text())
			}
		}
		return true
	})
	return cmp.Or(prose.OneLine(strings.Join(leaves, " ")), "(empty)")
}
