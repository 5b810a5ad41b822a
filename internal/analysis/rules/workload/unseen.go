package workload

import (
	"cmp"
	"slices"
	"time"

	"inquest/index"
	"inquest/internal/analysis/cause"
	"inquest/internal/analysis/custom"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// CallBlocked is the rule call-blocked.
var CallBlocked = &diagnose.Rule{
	ID:      "call-blocked",
	Summary: "A pod looks healthy, but its calls cannot succeed",
	LooksFor: "A ready pod outside the platform whose log ends in failed calls that have a culprit, or whose settings name a " +
		"Service that has no pods or lacks the port. Also a pod of the platform whose calls an administrator's network policy drops.",
	Ignores: []string{
		"Failed calls that nothing in the archive accounts for.",
		"Fewer than 3 failed calls.",
		"Calls that have stopped failing, going by their rhythm.",
		"Calls to a Service that has come back since the last of them.",
	},
	Run: func(p *diagnose.Pass) { report(p, true) },
}

// LastingError is the rule lasting-error.
var LastingError = &diagnose.Rule{
	ID:      "lasting-error",
	Summary: "A user's pod looks healthy, but keeps logging an error",
	LooksFor: "A ready pod outside the platform whose log has an error that still comes, and that has a culprit or began with a change, " +
		"or that answers all its latest requests with an error.",
	Ignores: []string{
		"Errors that nothing in the archive accounts for, while some requests succeed.",
		"Errors that have ended.",
	},
	Run: func(p *diagnose.Pass) { report(p, false) },
}

// An unseen fault is one that no status shows.
type unseen struct {
	pod *index.Pod
	// said has no text where only a setting shows the fault.
	said    graph.LoggedError
	service index.Ref
}

func (u unseen) isCall() bool {
	return u.said.Text == "" || !u.said.Answer && errtext.CallIn(u.said.Text).Fault != errtext.NoCall
}

// unseenFaults looks at the newest ready pod of each of the users' workloads, and of the platform's where
// an administrator has put a network policy among them.
var unseenFaults = diagnose.Shared(func(p *diagnose.Pass) (faults []unseen) {
	fenced := slices.ContainsFunc(p.Called("NetworkPolicy"), func(o *index.Object) bool {
		if !graph.InPlatform(o.Namespace) {
			return false
		}
		_, ofUser := custom.Maker(p.Graph, o.Ref)
		return ofUser
	})
	ready := collect.Without(livePods(p), func(pod *index.Pod) bool {
		return !pod.Ready || graph.InPlatform(pod.Namespace) && (!fenced || !keepsTimingOut(p, pod)) || p.Graph.Health(pod.Ref).State != graph.Healthy
	})
	for _, pods := range collect.GroupBy(ready, func(pod *index.Pod) index.Ref { return workloadOf(p, pod) }) {
		slices.SortStableFunc(pods, func(a, b *index.Pod) int { return cmp.Compare(b.Created, a.Created) })
		u := unseen{pod: pods[0]}
		for _, pod := range slices.Backward(pods[:min(len(pods), 3)]) {
			errors := graph.LoggedErrors(p.Graph, pod)
			if at := slices.IndexFunc(errors, func(e graph.LoggedError) bool { return e.Lasting }); at >= 0 {
				u.pod, u.said = pod, errors[at]
			}
		}
		if u.said.Text != "" {
			if isFault(p, u) {
				faults = append(faults, u)
			}
		} else if u.service = p.Investigator.DeadEnd(u.pod); u.service.Name != "" && !graph.InPlatform(u.pod.Namespace) {
			faults = append(faults, u)
		}
	}
	return faults
})

func keepsTimingOut(p *diagnose.Pass, pod *index.Pod) bool {
	return slices.ContainsFunc(p.EntriesOf(pod.Ref), func(e *index.Entry) bool {
		return e.Source == index.SourceLog && p.Ongoing(e.End) && graph.CallIn(p.Graph, e.Message).Fault == errtext.Timeout
	})
}

// isFault tells a lasting error that stops the program's work from one that it lives with.
func isFault(p *diagnose.Pass, u unseen) bool {
	if hasComeBack(p, u) {
		return false
	}
	ofPlatform := graph.InPlatform(u.pod.Namespace)
	if !ofPlatform && graph.FailsAllRequests(p.Graph, u.pod) {
		return true
	}
	v := p.Investigator.Investigate([]cause.Symptom{{Object: u.pod.Ref, Since: u.said.First}})
	if ofPlatform { // its pods live with many errors
		return v.Convicts() && v.Culprit.Object.Kind == "NetworkPolicy"
	}
	return v.Convicts() ||
		v.Culprit != nil && (v.Culprit.BeganWith(u.said.First) || !u.said.Rejected && graph.LastWordsOf(p.Graph, u.pod, u.said.Container).AllErrors)
}

// hasComeBack reports whether the Service that a pod could not reach got its first ready pod only as the errors ended.
func hasComeBack(p *diagnose.Pass, u unseen) bool {
	service, _ := graph.Behind(p.Graph, graph.CallIn(p.Graph, u.said.Text).Host, u.pod.Namespace)
	selector := p.Graph.Value(service).Get("spec", "selector")
	if service.Kind != "Service" || selector == nil {
		return false
	}
	ready := collect.Without(graph.PodsSelected(p.Graph, service.Namespace, selector), func(pod *index.Pod) bool { return !pod.Ready })
	return len(ready) > 0 && !slices.ContainsFunc(ready, func(pod *index.Pod) bool { return u.said.Last.Sub(pod.ReadyChanged) > 2*time.Second })
}

func report(p *diagnose.Pass, calls bool) {
	for _, u := range unseenFaults(p) {
		if u.isCall() != calls {
			continue
		}
		f := &diagnose.Finding{Severity: diagnose.Warning, Time: u.said.First, Text: u.said.Text, Unseen: true}
		f.About(u.pod.Ref)
		f.Title = prose.Capitalized(graph.FullName(workloadOf(p, u.pod)))
		if u.said.Text == "" {
			f.Title += " runs, but its calls to " + graph.Name(u.service) + " cannot succeed"
			f.Facts, f.Confidence = diagnose.Facts{"target": u.service.Name}, graph.Likely
			f.Explain("Its pods are ready, and its settings name that Service.")
			f.Add(
				graph.Evidence{
					Note:   "The Service that it names",
					Quote:  u.service.Name,
					Origin: p.Graph.OriginOf(u.service, p.Graph.Value(u.service).Get("metadata", "name")),
				},
			)
		} else {
			f.Title = prose.WithCause(f.Title+" runs, but keeps failing", errtext.Deciding(u.said.Text))
			f.Facts = diagnose.Facts{"target": errtext.CallIn(u.said.Text).Target(), "errors": u.said.Count}
			f.Explain("Its pods are ready, and have logged the error %s.", prose.Count(u.said.Count, "time"))
			f.CiteNote(u.said.Note, u.pod.Short()+" logs")
		}
		f.Advise("Read its log: %s", shell.Command("oc logs -n %s %s", u.pod.Namespace, u.pod.Name))
		p.Report(f)
	}
}
