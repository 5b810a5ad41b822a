package explain

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
)

// NewInLogs gives the errors that began with a fault, as against those that a log always had. It looks in the
// journal of a node, and in the logs of the pods that belong to anything else. known is what has been said already.
func NewInLogs(g *graph.Graph, r index.Ref, since index.Time, known string) Account {
	a := &account{Graph: g, object: r}
	from, until := since.Add(-30*time.Minute), g.Index.Now
	if r.Kind == "Node" {
		until = since.Add(15 * time.Minute)
	}
	type series struct {
		*index.Entry
		count        int
		first        index.Time
		old, routine bool
	}
	byCause := map[string]*series{}
	var fresh []*series
	for _, writer := range writersOf(g, r) {
		for _, e := range g.Index.EntriesOf(writer) {
			if e.Source != index.SourceLog && (e.Source != index.SourceEvent || e.Severity == index.Info) || e.Time > until ||
				e.Severity < index.Error && !errtext.TellsOfFailure(e.Message) {
				continue
			}
			if slices.Contains([]string{"BackOff", "Unhealthy", "ProbeError", "FailedScheduling"}, e.Reason) {
				continue // these only repeat the state of a pod
			}
			key := (&index.Entry{Message: errtext.Deciding(e.Message)}).Pattern()
			if byCause[key] == nil {
				byCause[key] = &series{Entry: e, first: e.Time, routine: true}
				fresh = append(fresh, byCause[key])
			}
			s := byCause[key]
			s.old = s.old || e.Time < from || g.Index.InInstall(e.Time) && !g.Index.InInstall(since)
			s.routine = s.routine && e.Routine()
			if s.count += e.Count; e.End > s.End {
				s.Entry = e
			}
		}
	}
	fresh = slices.DeleteFunc(fresh, func(s *series) bool {
		// Every log has its odd errors. One that belongs to the fault goes on with it.
		persists := s.count >= 3 && (r.Kind == "Node" ||
			(s.End.Sub(s.first) >= 5*time.Minute || s.count >= 10) && g.Index.Ongoing(s.End))
		return s.old || !persists || s.routine || strings.Contains(known, errtext.Deciding(s.Message))
	})
	slices.SortStableFunc(
		fresh,
		func(x, y *series) int { return cmp.Or(cmp.Compare(y.Severity, x.Severity), y.count-x.count) },
	)
	for _, s := range fresh[:min(len(fresh), 2)] {
		a.say("New since then, from %s: %s.", cmp.Or(s.Actor, s.Object.Name), errtext.Whole(s.Message))
		a.citeEntry(s.Entry, "This began with the fault, on %s", s.Object.Short())
		sayDetail(a, index.Note{Text: s.Message, Origin: s.Origin})
	}
	return a.Account
}

// sayDetail adds what follows an error in its log, on further lines.
func sayDetail(a *account, said index.Note) {
	log := a.Index.LogAt(said.Origin)
	if log == nil {
		return
	}
	if detail := graph.DetailOf(log, (&index.Entry{Message: said.Text}).Pattern()); detail.Text != "" {
		a.say("It goes on: %s.", errtext.Whole(detail.Text))
		a.citeNote(detail, "The line after it")
	}
}

// writersOf returns the objects whose logs tell of r.
func writersOf(g *graph.Graph, r index.Ref) (writers []index.Ref) {
	const most = 80
	var pods []*index.Pod
	switch operator := g.Index.OperatorOf(r); {
	case r.Kind == "Node", r.Kind == "Pod":
		return []index.Ref{r}
	case r.Kind == "PersistentVolumeClaim" && len(graph.UsersOf(g, r)) > 0 && g.Health(r).Problem != graph.ClaimUnbound:
		pods = graph.UsersOf(g, r)
	case graph.IsWorkload(r):
		pods = graph.PodsOf(g, r)
	case operator != "":
		for _, pod := range g.Index.Pods {
			if pod.Phase == "Running" && g.Index.OperatorOf(pod.Ref) == operator {
				pods = append(pods, pod)
			}
		}
	default:
		writers = g.OfKind("", "Pod", r.Namespace)
	}
	for _, pod := range pods {
		if writers = append(writers, pod.Ref); !slices.Contains(writers, graph.WorkloadOf(g, pod.Ref)) {
			writers = append(writers, graph.WorkloadOf(g, pod.Ref))
		}
	}
	return writers[:min(len(writers), most)]
}

// NamedInLogs gives the last error that any controller logs about an object, for one whose own status says nothing.
func NamedInLogs(g *graph.Graph, r index.Ref) Account {
	a := &account{Graph: g, object: r}
	const searched = 20_000
	entries := g.Index.From(index.SourceLog)
	for _, e := range slices.Backward(entries[max(len(entries)-searched, 0):]) {
		if e.End < g.Created(r) || len(r.Name) < 6 || !errtext.Names(e.Message, r.Name) || e.Object == r ||
			g.Index.Quiet(e.End) > 3*time.Hour {
			continue
		}
		a.Cause = errtext.Deciding(e.Message)
		a.say("%s logs of it: %s.", cmp.Or(e.Actor, e.Object.Name), errtext.Whole(e.Message))
		a.citeEntry(e, "%s names it", e.Object.Short())
		a.Confidence = graph.Likely
		break
	}
	return a.Account
}
