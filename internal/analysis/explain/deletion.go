package explain

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
)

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
		a.Sentences, a.Evidence = append(a.Sentences, logged.Sentences...), append(a.Evidence, logged.Evidence...)
	}
	a.advise("Bring that controller back. Remove the finalizer by hand only if what it would clean up is gone.")
}
