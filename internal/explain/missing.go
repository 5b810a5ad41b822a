package explain

import (
	"maps"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/errtext"
	"inquest/internal/graph"
	"inquest/internal/match"
	"inquest/internal/prose"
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
		a.Mend = need.From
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

// explainDeletion names what holds an object that is being deleted.
func explainDeletion(a *account) {
	finalizers := a.Value(a.object).Get("metadata", "finalizers")
	held := texts(finalizers.Each())
	if len(held) == 0 {
		return
	}
	if !errtext.TellsOfFailure(a.health.Message) {
		a.because("it is held by the finalizer %s", prose.List(held))
	}
	a.say("It stays Terminating until a controller removes the finalizer %s, so that controller is gone or failing.",
		prose.List(held))
	a.cite(a.object, finalizers, "Its finalizers")
	if slices.Contains(held, "kubernetes.io/pvc-protection") {
		for _, pod := range graph.UsersOf(a.Graph, a.object) {
			a.because("pod %s still uses it", pod.Name)
		}
	}
	for _, c := range index.ConditionsOf(a.Object(a.object), a.Value(a.object)) {
		if deleted := index.ParseTime(a.Value(a.object).Text("metadata", "deletionTimestamp")); c.Is(index.False) &&
			c.Message != "" && (c.Since >= deleted || strings.Contains(c.Message, "block")) {
			a.because("%s", errtext.Deciding(c.Message))
			a.citeNote(index.Note{Text: c.Message, Origin: c.Origin}, "It is %s=False", c.Type)
		}
	}
	if logged := NamedInLogs(a.Graph, a.object); logged.Cause != "" {
		a.Sentences, a.Clues = append(a.Sentences, logged.Sentences...), append(a.Clues, logged.Clues...)
	}
	a.advise("Bring that controller back. Remove the finalizer by hand only if what it would clean up is gone.")
}

// explainMachine is for a Machine that does not become a node.
func explainMachine(a *account) {
	status := a.Value(a.object).Get("status")
	if a.health.Message != "" || status.Text("phase") != "Provisioned" {
		return
	}
	a.because("its instance was made, but never joined the cluster")
	a.say("It may have failed to boot or to fetch its Ignition config, or its certificate request may be waiting.")
	a.Doubt = graph.Possible
	a.advise("Read the instance's console, and look for its request: oc get csr")
}

// explainBuild quotes the end of a failed build's log, which its status keeps.
func explainBuild(a *account) {
	snippet := a.Value(a.object).Get("status", "logSnippet")
	if snippet.Text() != "" {
		a.Cause = errtext.Deciding(snippet.Text())
		a.say("Its log ends: %s.", prose.Clip(strings.Join(strings.Fields(snippet.Text()), " "), 500))
		a.cite(a.object, snippet, "The end of its log")
	}
}
