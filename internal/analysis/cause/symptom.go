package cause

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/match"
	"inquest/internal/kube"
)

// A Symptom is an object that fails, as a finding tells of it.
type Symptom struct {
	Object index.Ref
	// Since is when it began, or 0.
	Since index.Time
	// Errors are what the finding quotes. What the object says itself is added.
	Errors []index.Note
	// Effect is set where it only follows from the fault under investigation.
	Effect bool
}

// A complaint is one error of a symptom.
type complaint struct {
	index.Note
	lower  string
	weight float64
	call   errtext.Call
	// named are the objects that it names, and target is the Service, Route or pod that its call went to.
	named  []index.Ref
	target index.Ref
}

var kubeletProbe = match.MustCompile(`(?:liveness|readiness|startup) probe `)

// isOfProbe reports whether it is the kubelet's, of a probe.
func (c complaint) isOfProbe() bool { return kubeletProbe.MatchString(c.lower) }

// A symptom is a Symptom with all that the sources go by.
type symptom struct {
	object index.Ref
	health graph.Health
	since  index.Time
	// weight is 1 for the root, and less for its effects and for what it calls.
	weight float64
	// holder has the spec of its pods: a pod, or else a workload. It is empty for other kinds.
	holder    index.Ref
	spec      *index.Value
	pod       *index.Pod
	container string

	complaints []complaint
	terms      []term
	classes    []classMatch
	// asCallee are the classes of the errors of whoever calls it.
	asCallee []classMatch
	callees  []callee
	// reads lists the scope in order, and nearness says how surely each object bears on the symptom, from 0 to 1.
	reads    []index.Ref
	nearness map[index.Ref]float64
}

// follow completes the symptoms, and adds those of what they fail to call.
func (in *Investigator) follow(given []Symptom) (all []*symptom) {
	const most, effect, called, partner = 12, 0.5, 0.85, 0.75
	seen := map[index.Ref]*symptom{}
	add := func(s Symptom, weight float64) *symptom {
		key := graph.WorkloadOf(in.Graph, s.Object)
		if seen[key] == nil && len(all) < most {
			seen[key] = in.examine(s, weight)
			all = append(all, seen[key])
		}
		return seen[key]
	}
	for _, s := range given {
		weight := 1.0
		if s.Effect {
			weight = effect
		}
		from := len(all)
		add(s, weight)
		for i := from; i < len(all); i++ {
			for _, c := range all[i].callees {
				if c.backend.Name == "" {
					continue
				}
				if next := add(Symptom{Object: c.backend, Since: all[i].since}, all[i].weight*called*c.weight); next != nil && next != all[i] {
					// A pod that is not ready gets no calls, so their failure says nothing more of it.
					if next.health.State < graph.Progressing || !c.call.Fault.Unreached() {
						next.asCallee = append(next.asCallee, all[i].classes...)
					}
					if c.call.Fault == errtext.NoCall && c.weight >= 0.8 { // the error is its answer
						next.terms = append(next.terms, all[i].terms...)
					}
					if all[i].repeats(next) {
						next.weight = max(next.weight, all[i].weight*1.02)
					}
				}
			}
			for _, r := range in.editedPartners(all[i]) {
				if next := add(Symptom{Object: r, Since: all[i].since}, all[i].weight*partner); next != nil && next != all[i] {
					next.asCallee = append(next.asCallee, all[i].classes...)
				}
			}
			// What it needs may fail with no status to show it, but in its controller's log.
			for _, r := range all[i].reads {
				if all[i].holder.Name == "" && all[i].nearness[r] > afar && r.Namespace != "" && !graph.InPlatform(r.Namespace) && r.Kind != "Service" &&
					!graph.IsWorkload(r) && len(in.namedInLogs(r)) > 0 {
					add(Symptom{Object: r, Since: all[i].since}, all[i].weight*called)
				}
			}
		}
	}
	return all
}

func (in *Investigator) examine(given Symptom, weight float64) *symptom {
	s := &symptom{object: given.Object, since: given.Since, weight: weight, nearness: map[index.Ref]float64{}}
	if s.health = in.Health(s.object); graph.IsWorkload(s.object) && s.health.Problem != graph.CannotCreatePods {
		s.pod = in.worstPod(graph.PodsOf(in.Graph, s.object))
	} else {
		s.pod = in.Index.Pod(s.object)
	}
	if s.pod != nil {
		s.holder = s.pod.Ref
		in.addPodErrors(s)
	} else if graph.IsWorkload(s.object) {
		s.holder = s.object
	}
	s.spec = podSpecOf(s.holder, in.Value(s.holder))
	if s.pod == nil && s.object.Kind == "Job" {
		in.addLostPull(s)
	}
	if len(given.Errors) > 0 && given.Errors[0].Origin.File != "" {
		s.complain(given.Errors[0], 1)
	}
	if s.pod == nil || s.pod.Ref != s.object {
		for _, said := range in.Errors(s.object) {
			s.complain(said, 1)
		}
	}
	for i, said := range given.Errors {
		s.complain(said, max(1-0.15*float64(i), 0.6))
	}
	for _, condition := range in.Value(s.object).Each("status", "conditions") {
		if said := condition.Get("message"); s.holder.Name == "" && condition.Text("status") != "True" && errtext.TellsOfFailure(said.Text()) {
			s.complain(index.Note{Text: said.Text(), Origin: in.OriginOf(s.object, said)}, 0.8)
		}
	}
	if s.pod == nil || s.pod.Ready && !s.pod.Deleting && graph.InPlatform(s.pod.Namespace) {
		for _, e := range in.newErrors(s.object, s.since) {
			s.complain(index.Note{Text: e.Message, Origin: e.Origin}, 0.7)
		}
	}
	in.readComplaints(s)
	s.callees = in.calleesOf(s)
	s.terms, s.classes = termsOf(s), classify(s)
	in.setScope(s)
	return s
}

func (in *Investigator) readComplaints(s *symptom) {
	for i, c := range s.complaints {
		s.complaints[i].call, s.complaints[i].named = graph.CallIn(in.Graph, c.Text), in.objectsNamed(c.Text)
		s.complaints[i].target, _ = graph.Behind(in.Graph, s.complaints[i].call.Host, s.object.Namespace)
	}
}

// account returns the service account that its pods run as.
func (s *symptom) account() index.Ref {
	return index.RefTo("ServiceAccount", s.holder.Namespace, cmp.Or(s.spec.Text("serviceAccountName"), "default"))
}

// repeats reports whether s only passes on an error of what it calls.
func (s *symptom) repeats(callee *symptom) bool {
	return slices.ContainsFunc(callee.complaints, func(c complaint) bool {
		clause := strings.ToLower(errtext.Deciding(c.Text))
		return len(clause) > 20 && s.says(clause) > 0
	})
}

func (s *symptom) complain(said index.Note, weight float64) {
	const most, longest = 16, 4 << 10
	said.Text = strings.TrimSpace(said.Text[:min(len(said.Text), longest)])
	if said.Text != "" && len(s.complaints) < most &&
		!slices.ContainsFunc(s.complaints, func(c complaint) bool { return strings.Contains(c.Text, said.Text) }) {
		s.complaints = append(s.complaints, complaint{Note: said, lower: strings.ToLower(said.Text), weight: weight})
	}
}

// says returns the weight of the first error that holds one of some lower-case parts, or 0.
func (s *symptom) says(parts ...string) float64 {
	for _, c := range s.complaints {
		if slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(c.lower, part) }) {
			return c.weight
		}
	}
	return 0
}

// names reports whether an error has a name as a whole word.
func (s *symptom) names(name string) bool {
	return slices.ContainsFunc(s.complaints, func(c complaint) bool { return errtext.Names(c.Text, name) })
}

// worstPod returns the pod that fails most, and of equals the newest, or nil.
func (in *Investigator) worstPod(pods []*index.Pod) *index.Pod {
	if len(pods) == 0 {
		return nil
	}
	illness := func(pod *index.Pod) int {
		if pod.Deleting {
			return -1
		}
		return int(max(in.Health(pod.Ref).State, graph.Healthy))
	}
	return slices.MaxFunc(pods, func(a, b *index.Pod) int { return cmp.Or(illness(a)-illness(b), cmp.Compare(a.Created, b.Created)) })
}

// addPodErrors takes the present status first, then the log, then the events that still hold.
func (in *Investigator) addPodErrors(s *symptom) {
	pod, h := s.pod, in.Health(s.pod.Ref)
	s.health = h
	failing := graph.FailingContainer(pod)
	killed, exitsByItself := false, false
	if failing != nil {
		s.container = failing.Name
		for _, state := range []index.ContainerState{failing.State, failing.Last} {
			if state.Reason != "CrashLoopBackOff" && state.Reason != "Error" && state.Reason != "Completed" && state.Reason != "ImagePullBackOff" &&
				!strings.HasSuffix(state.Reason, "ing") {
				s.complain(index.Note{Text: state.Reason + " " + state.Message, Origin: h.Origin}, 1)
			}
		}
		exit := cmp.Or(failing.State.ExitCode, failing.Last.ExitCode)
		exitsByItself = exit == 1 && failing.Restarts > 0
		killed = failing.Restarts > 0 && failing.Last.Reason != "OOMKilled" && (exit == 0 || exit == 2 || exit > 128) &&
			slices.ContainsFunc(
				in.Index.EntriesOf(pod.Ref),
				func(e *index.Entry) bool { return e.Reason == "Killing" && strings.Contains(e.Message, " probe") },
			)
	}
	if h.Problem != graph.PodNotReady && h.Problem != graph.PodCrashing && !exitsByItself {
		s.complain(index.Note{Text: h.Message, Origin: h.Origin}, 1)
	}
	weight := 1.0
	logged := graph.LoggedErrors(in.Graph, pod)
	lasts := slices.ContainsFunc(logged, func(e graph.LoggedError) bool { return e.Lasting })
	for _, e := range logged {
		died := failing != nil && e.Container == failing.Name && (failing.State.Phase != "running" || failing.Restarts > 0)
		if died || e.Lasting || lasts && e.Count >= 3 && !graph.InPlatform(pod.Namespace) && in.Index.Quiet(e.Last) < time.Minute ||
			failing != nil && e.Container == failing.Name && e.Last >= failing.State.Started {
			s.container = cmp.Or(s.container, e.Container)
			s.complain(e.Note, weight)
			weight = max(weight-0.2, 0.5)
		}
	}
	if pod.Ready && h.Problem != graph.PodKilled {
		return
	}
	for _, e := range slices.Backward(in.Warnings(pod.Ref)) {
		ofProbe := e.Reason == "Unhealthy"
		switch {
		case e.Reason == "BackOff",
			e.Reason == "FailedScheduling",
			ofProbe && h.Problem != graph.PodNotReady && h.Problem != graph.PodKilled && !killed,
			ofProbe && exitsByItself:
		case ofProbe && killed && strings.HasPrefix(e.Message, "Readiness"), ofProbe && e.Count < 3 && weight < 1:
		case ofProbe || h.Problem == graph.PodNotStarting || h.Problem == graph.PodNoImage:
			s.complain(index.Note{Text: e.Message, Origin: e.Origin}, max(weight, 0.7))
		}
	}
}

// addLostPull is for a Job whose deadline has taken its pod, of which events still show that it waited for its image to the end.
func (in *Investigator) addLostPull(s *symptom) {
	var events []*index.Entry
	for _, e := range in.Index.EntriesOf(s.object) {
		if name, made := strings.CutPrefix(e.Message, "Created pod: "); made {
			events = in.Index.EntriesOf(index.RefTo("Pod", s.object.Namespace, name))
		}
	}
	for _, container := range kube.Containers(s.spec) {
		last := func(start string) (found *index.Entry) {
			for _, e := range events {
				if strings.HasPrefix(e.Message, start+` image "`+container.Text("image")+`"`) {
					found = e
				}
			}
			return found
		}
		if failed := last("Failed to pull"); failed != nil && last("Successfully pulled") == nil {
			s.health.Problem, s.container = graph.PodNoImage, container.Text("name")
			s.complain(index.Note{Text: failed.Message, Origin: failed.Origin}, 1)
			return
		}
	}
}

// newErrors returns the last error in which a controller names an object or else, for a node or a part of the platform,
// the errors that began with the fault, in its journal or in the logs of its operator's pods.
func (in *Investigator) newErrors(r index.Ref, since index.Time) (fresh []*index.Entry) {
	const most = 4
	operator := Answerer(in.Index, r)
	hasWriters := r.Kind == "Node" || r.Kind == "ClusterOperator" || r.Kind == "ClusterVersion"
	if named := in.namedInLogs(r); !hasWriters && (operator == "" || len(named) > 0 && r.Kind != "Pod") {
		return named
	}
	writers := []index.Ref{r}
	for _, pod := range in.Index.Pods {
		if r.Kind != "Node" && Answerer(in.Index, pod.Ref) == operator {
			writers = append(writers, pod.Ref)
		}
	}
	old, count := map[string]bool{}, map[string]int{}
	for _, writer := range writers {
		for _, e := range in.Index.EntriesOf(writer) {
			if e.Source != index.SourceLog && e.Source != index.SourceEvent || e.Severity == index.Info || e.Routine() ||
				strings.Contains(e.Message, "the object has been modified") {
				continue
			}
			key := e.PatternID()
			if old[key] = old[key] || e.Time < since.Add(-30*time.Minute) || in.Index.InInstall(e.Time); count[key] == 0 {
				fresh = append(fresh, e)
			}
			count[key] += e.Count
		}
	}
	fresh = slices.DeleteFunc(fresh, func(e *index.Entry) bool { return since == 0 || old[e.PatternID()] || count[e.PatternID()] < 2 })
	slices.SortStableFunc(fresh, func(a, b *index.Entry) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), count[b.PatternID()]-count[a.PatternID()])
	})
	return fresh[:min(len(fresh), most)]
}

func (in *Investigator) namedInLogs(r index.Ref) []*index.Entry {
	if e := graph.NamedInLogs(in.Graph, r); e != nil {
		return []*index.Entry{e}
	}
	return nil
}

// errorOf returns the error that a culprit, which may be nil, was found by, or else the first.
func (s *symptom) errorOf(culprit *Suspect) index.Note {
	for _, c := range s.complaints {
		if culprit != nil && slices.ContainsFunc(culprit.Signals, func(signal Signal) bool { return signal.Origin == c.Origin && signal.Strength > 0.7 }) {
			return c.Note
		}
	}
	for _, c := range s.complaints {
		if c.Origin.File != "" && (c.weight > 0.7 || s.pod != nil && !s.pod.Ready || s.health.State >= graph.Progressing) {
			return c.Note
		}
	}
	return index.Note{}
}

// ErrorOf returns the error of a pod that tells most, or no Note.
func (in *Investigator) ErrorOf(pod *index.Pod) index.Note {
	s := &symptom{pod: pod}
	in.addPodErrors(s)
	return s.errorOf(nil)
}
