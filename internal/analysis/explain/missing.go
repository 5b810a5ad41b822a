package explain

import (
	"maps"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// Missing explains a need that does not exist, by looking for it under another name and in another place.
func Missing(g *graph.Graph, need graph.Edge) Account {
	a := &account{Graph: g, object: need.To}
	r := need.To
	a.because("%s does not exist", Name(r))
	var here, elsewhere []string
	for _, other := range everywhere(g, strings.TrimSuffix(r.Kind+"."+r.Group, ".")) {
		if other.Namespace == r.Namespace {
			here = append(here, other.Name)
		} else if other.Name == r.Name {
			elsewhere = append(elsewhere, other.Namespace)
		}
	}
	const few = 4
	if near := match.Closest(r.Name, here); near != "" {
		a.say("There is a %s named %s.", r.Kind, near)
	} else if len(here) > 0 && len(here) <= few {
		a.say("Of that kind there is only %s.", prose.List(here))
	}
	if len(elsewhere) > 0 && len(elsewhere) <= few {
		a.say("One of that name is in namespace %s, where it cannot be used from.", prose.List(elsewhere))
	}
	for _, setting := range graph.Settings(g) {
		graph.SettingReferences(g.Value(setting).Get("spec"), func(to index.Ref, field *index.Value) {
			if to == r {
				a.say("%s names it, at %s.", Name(setting), pathTo(g.Value(setting).Get("spec"), r.Name))
				a.cite(setting, field, "The name in %s", setting.Short())
				need.From = setting
			}
		})
	}
	if need.From.Kind == "APIService" || strings.HasSuffix(need.From.Kind, "WebhookConfiguration") {
		a.Culprit = need.From
		a.say("The %s seems to be left over from something that was removed.", need.From.Kind)
		a.advise("Install what served it again or, if that is gone for good: %s", Command(g, "delete", need.From))
		return a.Account
	}
	a.advise("Create it, or correct the reference in %s.", graph.WorkloadOf(g, need.From))
	return a.Account
}

// pathTo returns the first field of a spec that has a value.
func pathTo(spec *index.Value, value string) string {
	settings := settingsOf(spec, "spec")
	for _, path := range slices.Sorted(maps.Keys(settings)) {
		if settings[path] == value {
			return path
		}
	}
	return "spec"
}
