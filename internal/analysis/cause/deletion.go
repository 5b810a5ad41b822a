package cause

import (
	"slices"
	"time"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

const finalizerAdvice = "Bring that controller back. Remove the finalizer by hand only if what it would clean up is gone."

// deletion proposes what holds an object that was deleted.
func deletion(q *inquiry) {
	meta := q.Value(q.object).Get("metadata")
	if meta.Text("deletionTimestamp") == "" {
		return
	}
	if hooks := q.Value(q.object).Get("spec", "lifecycleHooks"); len(hooks.Each("preDrain"))+len(hooks.Each("preTerminate")) > 0 {
		q.suspect(q.fieldOf(q.object, hooks), Violates, 1, "the Machine stays until their owners remove them").Advice = "Remove a hook only if its owner no longer runs."
	} else if held := meta.Get("finalizers"); len(held.Each()) > 0 {
		finalizers(q, held)
	}
	// A pod's deletionTimestamp is when its grace period ends.
	grace := time.Duration(meta.Int("deletionGracePeriodSeconds")) * time.Second
	if left := index.ParseTime(meta.Text("deletionTimestamp")).Sub(q.Index.Now); left > 0 && grace-left > 10*time.Minute {
		field := q.fieldAt(q.object, q.spec, "terminationGracePeriodSeconds")
		q.suspect(field, Violates, 1, "%s has not stopped when asked, and is killed only after %s", q.object.Short(), prose.Duration(grace)).
			Advice = "Have the program stop on SIGTERM, or give it less time."
	}
	switch q.object.Kind {
	case "Namespace":
		finalizersWithin(q, q.object.Name)
	case "PersistentVolumeClaim":
		for _, pod := range graph.UsersOf(q.Graph, q.object) {
			q.suspect(q.whole(q.object), Missing, 1, "it was deleted while %s still uses it", pod.Short())
		}
	}
}

func finalizersWithin(q *inquiry, namespace string) {
	for _, kind := range q.Index.StateKinds() {
		for _, r := range q.OfKind(kind.Group, kind.Name, namespace) {
			if held := q.Value(r).Get("metadata", "finalizers"); kind.Name != "Pod" && len(held.Each()) > 0 {
				q.suspect(q.fieldOf(r, held), Violates, 0.9, "the namespace stays until a controller removes %s", prose.List(kube.Texts(held))).Advice = finalizerAdvice
			}
		}
	}
}

// finalizers are at fault where their controller is gone. One that says why it fails is at work, and its error leads further.
func finalizers(q *inquiry, held *index.Value) {
	deleted := index.ParseTime(q.Value(q.object).Text("metadata", "deletionTimestamp"))
	atWork := slices.ContainsFunc(slices.Concat(q.Warnings(q.object), q.namedInLogs(q.object)), func(e *index.Entry) bool {
		return e.End >= deleted && q.Index.Quiet(e.End) < 20*time.Minute && errtext.TellsOfFailure(e.Message)
	})
	if !atWork {
		q.suspect(q.fieldOf(q.object, held), Violates, 1, "it stays until a controller removes %s", prose.List(kube.Texts(held))).Advice = finalizerAdvice
	}
}
