package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

// How long before the first symptom a change is still suspect. One on the failing path may take long to be noticed.
const (
	justBefore = 30 * time.Minute
	longBefore = 3 * time.Hour
)

// Changes says what was made or edited shortly before some objects began to fail: on their path, or, failing that,
// around them. said is what the cluster says of the fault.
func Changes(g *graph.Graph, failing []index.Ref, since index.Time, said string) Account {
	a := &account{Graph: g}
	// What several workloads fail on did not come with the rollout of one.
	var workloads []index.Ref
	for _, r := range failing {
		if workload := graph.WorkloadOf(g, r); r.Kind == "Pod" && len(workloads) < 2 &&
			!slices.Contains(workloads, workload) {
			workloads = append(workloads, workload)
		}
	}
	ofOneWorkload := len(workloads) == 1
	near := map[index.Ref]bool{}
	operators, namespaces := map[string]bool{}, map[string]bool{}
	for _, r := range failing[:min(len(failing), 8)] {
		near[r], operators[g.Index.OperatorOf(r)], namespaces[r.Namespace] = true, true, true
		for _, owner := range g.Index.OwnersOf(r) {
			near[owner] = true
		}
		for _, edge := range g.Needs(r) {
			near[edge.To] = edge.To.Kind != "Node" || r.Kind == "Pod"
		}
		if pod := g.Index.Pod(r); pod != nil && pod.Owner != nil && ofOneWorkload {
			sayRollout(a, *pod.Owner)
		} else if r.Kind == "ReplicaSet" {
			sayRollout(a, r)
		} else if node := g.Index.Node(r.Name); r.Kind == "Node" && node != nil && node.IsUpdating() && a.Culprit.Name == "" {
			sayNewConfig(a, node.CurrentConfig, node.DesiredConfig, node)
		}
	}
	delete(operators, "")
	delete(namespaces, "")

	type suspect struct {
		*index.Entry
		rank int
	}
	var suspects []suspect
	changes := g.Index.From(index.SourceChange)
	for _, e := range changes[index.FirstAt(changes, since.Add(-longBefore)):index.FirstAt(changes,
		since.Add(2*time.Minute))] {
		r, soon := e.Object, since.Sub(e.Time) <= justBefore
		ofPlatform := len(operators) > 0 && (r.Namespace == "" || r.Namespace == "openshift-config")
		switch {
		case e.Reason == "Rollout", r.Kind == "PodDisruptionBudget" && !near[r]:
		case near[r], len(r.Name) > 7 && errtext.Names(said, r.Name):
			suspects = append(suspects, suspect{e, 0})
		case soon && (namespaces[r.Namespace] || operators[g.Index.OperatorOf(r)]):
			suspects = append(suspects, suspect{e, 1})
		case soon && (ofPlatform && configures(g, r) || r.Group == "config.openshift.io"):
			suspects = append(suspects, suspect{e, 2})
		}
	}
	slices.SortStableFunc(suspects, func(x, y suspect) int { return cmp.Or(x.rank-y.rank, cmp.Compare(y.Time, x.Time)) })
	for _, s := range suspects[:min(len(suspects), 2)] {
		sayChange(a, s.Entry, since)
	}
	sayObservedConfig(a, operators, since)
	return a.Account
}

// configures is false for what lies in openshift-config without any setting naming it.
func configures(g *graph.Graph, r index.Ref) bool {
	named := r.Namespace == "" || r.Name == "pull-secret"
	for _, setting := range graph.Settings(g) {
		graph.SettingReferences(g.Value(setting).Get("spec"), func(to index.Ref, _ *index.Value) { named = named || to == r })
	}
	return named
}

func sayChange(a *account, e *index.Entry, since index.Time) {
	when := "As it began"
	if gap := since.Sub(e.Time); gap >= time.Minute {
		when = prose.Duration(gap) + " before it began"
	}
	value := a.Value(e.Object)
	what, fields := "made", settingsOf(value.Get("spec"), "spec")
	if e.Reason == "Edited" {
		what, fields = "edited with "+e.Actor, map[string]string{}
		_, paths, _ := strings.Cut(e.Message, ": ")
		for path, setting := range settingsOf(value, "") {
			if slices.ContainsFunc(
				strings.Split(paths, ", "),
				func(edited string) bool { return edited != "" && strings.HasPrefix(path, edited) },
			) {
				fields[path] = setting
			}
		}
	}
	var settings []string
	for _, path := range slices.Sorted(maps.Keys(fields)) {
		if e.Object.Kind == "Secret" {
			settings = append(settings, path)
		} else {
			settings = append(settings, strings.TrimPrefix(path,
				"spec.")+": "+prose.Clip(strings.Join(strings.Fields(fields[path]), " "), 400/min(len(fields), 4)))
		}
	}
	switch {
	case e.Object.Kind == "MachineConfig":
		settings = writtenBy(value)
	case e.Object.Kind == "MachineConfigPool" && e.Reason == "Made":
		settings = flatten(value.Get("spec", "nodeSelector"))
	case e.Reason == "OperatorInstalled":
		what, settings = "installed", nil
	}
	a.say("%s, %s was %s%s.", when, Name(e.Object), what, prose.InBrackets(some(settings)))
	a.Evidence = append(
		a.Evidence,
		graph.Evidence{
			Note:   fmt.Sprintf("%s was %s at %s", e.Object.Short(), what, e.Time),
			Quote:  cmp.Or(e.Actor, e.Object.Name),
			Entry:  e,
			Origin: e.Origin,
		},
	)
}

// some joins the first few of a list.
func some(items []string) string {
	const most = 8
	if len(items) > most {
		items = append(slices.Clone(items[:most]), fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(items, "; ")
}

// sayObservedConfig adds the lines that an operator says changed in the configuration that it observes.
func sayObservedConfig(a *account, operators map[string]bool, since index.Time) {
	if len(operators) == 0 {
		return
	}
	events := a.Index.From(index.SourceEvent)
	for _, e := range slices.Backward(events[index.FirstAt(events, since.Add(-justBefore)):index.FirstAt(events,
		since.Add(time.Minute))]) {
		if e.Reason != "ObservedConfigChanged" || !operators[a.Index.OperatorOf(e.Object)] || a.Index.InInstall(e.Time) {
			continue
		}
		var added []string
		for line := range strings.Lines(e.Message) {
			if rest, ok := strings.CutPrefix(line, "+"); ok {
				added = append(added, strings.Join(strings.Fields(rest), " "))
			}
		}
		if len(added) == 0 {
			continue
		}
		a.say("Just before, its operator observed a new configuration%s.",
			prose.InBrackets(prose.Clip(strings.Join(added, " "), 300)))
		a.citeEntry(e, "The change that the operator observed")
		return
	}
}

// sayRollout sets a failing ReplicaSet's template against that of the one before it.
func sayRollout(a *account, set index.Ref) {
	o := a.Object(set)
	if o == nil || o.Owner == nil || set.Kind != "ReplicaSet" && set.Kind != "ReplicationController" || a.object == set {
		return
	}
	a.object = set
	var before index.Ref
	for _, other := range a.Owned(*o.Owner) {
		if other.Kind == set.Kind && a.Created(other) < o.Created && a.Created(other) >= a.Created(before) {
			before = other
		}
	}
	// A template that has run well since it came is not what broke.
	since := a.Health(set).Since
	if before.Name == "" || since != 0 && since.Sub(o.Created) > longBefore || a.Index.InInstall(o.Created) {
		return
	}
	old := settingsOf(a.Value(before).Get("spec", "template", "spec"), "")
	if lines := differences(old, settingsOf(a.Value(set).Get("spec", "template", "spec"), "")); len(lines) > 0 {
		a.say("It began with the rollout of %s at %s, whose template differs from the one before: %s.", o.Owner.Short(),
			o.Created, some(lines))
		a.cite(set, a.Value(set).Get("metadata", "name"), "The new template")
		a.advise("If that change was not meant: %s", shell.Command("oc rollout undo %s", *o.Owner))
	}
}

// settingsOf flattens what a person may have set. The name of a list's item is in its path already.
func settingsOf(v *index.Value, path string) kube.Fields {
	return kube.FieldsOf(v, path, func(p kube.Path) bool {
		key := p[len(p)-1].Name
		isName := len(p) > 1 && p[len(p)-2].By == key && len(p[len(p)-2].Value.Each()) > 1
		return key == "managedFields" || key == "status" || isName
	})
}

// flatten words each scalar of a value, with its path.
func flatten(v *index.Value) (lines []string) {
	settings := settingsOf(v, "")
	for _, path := range slices.Sorted(maps.Keys(settings)) {
		lines = append(lines, path+": "+settings[path])
	}
	return lines
}

// differences words the settings that were added, changed or taken out.
func differences(before, after kube.Fields) (lines []string) {
	var gone []string
	for _, d := range kube.Diff(before, after) {
		switch {
		case d.Removed:
			gone = append(gone, d.Path+" is gone")
		case d.Added:
			lines = append(lines, fmt.Sprintf("%s is new, %s", d.Path, prose.Clip(d.After, 160)))
		case !strings.Contains(d.Path, "labelSelector"): // which holds the hash of the template itself
			lines = append(lines, fmt.Sprintf("%s was %s and is %s", d.Path, prose.Clip(d.Before, 160), prose.Clip(d.After, 160)))
		}
	}
	return append(lines, gone...)
}
