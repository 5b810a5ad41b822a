package cause

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/custom"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// changes proposes what was edited or made before the symptom began, in all that it reads and that has been proposed.
func changes(q *inquiry) {
	for _, r := range q.witnessed() {
		for _, e := range q.editsOf(r) {
			testify(q, e)
		}
		perhapsRemoved(q, r)
		maker, ofUser := custom.Maker(q.Graph, r)
		// What came with the failing workload is no change to it.
		start := q.Created(graph.WorkloadOf(q.Graph, q.object))
		if ofUser && q.Created(r).Sub(start) > 30*time.Second && r.Kind != "Pod" && r.Kind != "Node" {
			made := edit{Field: q.whole(r), by: maker, at: q.Created(r), certainty: 0.8}
			if s := testify(q, made); s != nil {
				s.Signals[0].Note = "it was created" + before(q.since, made.at)
			}
		}
	}
	observedConfig(q)
	untouched(q)
}

// perhapsRemoved takes an edit for the removal of what an object is shown to lack, as managedFields do not tell of removals.
func perhapsRemoved(q *inquiry, r index.Ref) {
	isIdle := func(e edit) bool { return isInert(e.Field) }
	for _, e := range slices.CompactFunc(slices.DeleteFunc(slices.Clone(q.editsOf(r)), isIdle), func(a, b edit) bool { return a.at == b.at }) {
		for _, s := range q.suspects {
			isKnown := strings.Contains(s.Path, "template.") && len(q.revisionsOf(r)) > 1
			if e.by != "" && s.Object == r && s.Steps == nil && s.Path != "" && s.Has(Violates) && !isKnown {
				testify(q, edit{Field: s.Field, by: e.by, at: e.at, certainty: 0.75})
			}
		}
	}
}

// untouched speaks for what is in the way, but was so before something else changed as the fault began.
func untouched(q *inquiry) {
	workload := graph.WorkloadOf(q.Graph, q.holder)
	at := slices.IndexFunc(q.suspects, func(s *Suspect) bool {
		isTemplate := s.Object == workload && strings.Contains(s.Path, "template.spec.") && !isInert(s.Field)
		return s.ChangedAt != 0 && s.strength(Changed) >= 0.75*q.weight && recency(q.since, s.ChangedAt) > 0.8 &&
			(isTemplate || q.violates(s.Field))
	})
	if at < 0 || graph.InPlatform(workload.Namespace) {
		return
	}
	change := q.suspects[at]
	isSince := func(e edit) bool {
		return e.Path != "" && !isInert(e.Field) && (e.at == 0 || recency(q.since, e.at) > 0.7)
	}
	for _, s := range q.suspects {
		if r := s.Object; s.Has(Violates) && r != change.Object && q.Value(r).Get("metadata", "managedFields") != nil &&
			!slices.ContainsFunc(q.editsOf(r), isSince) && change.ChangedAt.Sub(q.Created(r)) > 5*time.Second {
			q.suspect(s.Field, WorkedSince, 0.4, "it is as it was before %s changed", change.Object.Short())
		}
	}
}

// violates reports whether a field, or a part of it, is shown to be in the way.
func (q *inquiry) violates(field Field) bool {
	return slices.ContainsFunc(q.suspects, func(s *Suspect) bool { return s.Object == field.Object && holds(field.Path, s.Path) && s.Has(Violates) })
}

// witnessed returns the objects whose past is asked about.
func (q *inquiry) witnessed() []index.Ref {
	refs := slices.Clone(q.reads)
	for _, s := range q.suspects {
		if _, read := q.nearness[s.Object]; !read && !slices.Contains(refs[len(q.reads):], s.Object) {
			refs = append(refs, s.Object)
		}
	}
	return slices.DeleteFunc(refs, func(r index.Ref) bool { return r.Kind == "Pod" || q.Object(r) == nil })
}

// bearing is how surely a field bears on the symptom: by what it reads, or as it is shown to be in the way.
func (q *inquiry) bearing(field Field) float64 {
	nearness := cmp.Or(q.nearness[field.Object], afar)
	for _, s := range q.suspects {
		if signal := s.Signals[0]; s.Object == field.Object && (holds(s.Path, field.Path) || holds(field.Path, s.Path)) &&
			signal.Kind != Changed && signal.Kind != Customised {
			nearness = max(nearness, min(signal.Strength/q.weight*1.5, 1))
		}
	}
	return nearness
}

// inert are the fields whose change leaves a working application working, unless something is shown to depend on them.
var inert = match.MustCompile(
	`^metadata\.(?:labels|annotations)|emplate\.metadata\.annotations|revisionHistoryLimit|progressDeadlineSeconds|minReadySeconds|` +
		`terminationGracePeriod|terminationMessage|(?:History|Revision)Limit|[lL]ogLevel$|sessionAffinity|Message$|\.customization\.(?:custom|brand|doc)|deletePolicy|desiredUpdate`,
)

var (
	// platformKey matches the labels and annotations that Kubernetes, OpenShift or a cloud defines. They are settings, but for the descriptive ones.
	platformKey = match.MustCompile(
		`^metadata\.(?:annotations|labels)\.[\w.-]*(?:openshift\.io|kubernetes\.io|k8s\.io|ovn\.org|metallb[\w.]*|gke\.io|google\.com)/`,
	)
	descriptive = match.MustCompile(`\.(?:app|kubectl|deployment)\.(?:kubernetes|openshift)\.io/|description$|display-?[nN]ame$|requester$|change-cause$`)
)

func isInert(field Field) bool { return inert.MatchString(field.Path) && !isSteering(field) }

func isSteering(field Field) bool {
	return platformKey.MatchString(field.Path) && !descriptive.MatchString(field.Path)
}

func testify(q *inquiry, e edit) *Suspect {
	strength := e.certainty * recency(q.since, e.at) * q.bearing(e.Field)
	if strength == 0 {
		return nil
	}
	if isInert(e.Field) && !q.isInTheWay(e.Field) {
		q.suspect(e.Field, Unrelated, 0.75, "nothing that fails reads it")
	}
	if inSpec := strings.Contains(
		e.Path,
		"template.",
	); inSpec && (q.health.Problem == graph.PodUnscheduled || q.health.Problem == graph.PodNoImage) &&
		!q.isInTheWay(e.Field) {
		q.suspect(e.Field, Unrelated, 0.5, "it has no bearing on a pod that has not begun to run")
	}
	if container := containerOf(e.Steps); container != "" && q.container != "" && container != q.container && e.Object == graph.WorkloadOf(q.Graph, q.holder) {
		q.suspect(
			e.Field,
			Unrelated,
			either(strings.Contains(e.Path, "initContainers") && q.pod != nil && q.pod.Phase == "Running", 0.6, 0.25),
			"it is of another container than the failing one, %s",
			q.container,
		)
	}
	if q.namesSuspect(e.Field) {
		q.suspect(e.Field, Unrelated, 0.5, "what it names exists, and is itself at fault")
	}
	if e.set.Name != "" {
		byRevision(q, e)
	}
	what := "changed"
	if e.Steps == nil && e.Path != "" {
		what = either(e.certainty < 1, "perhaps removed", "removed")
	}
	s := q.suspect(e.Field, Changed, strength, "it was %s%s", what, before(q.since, e.at))
	s.Was, s.Before, s.ChangedBy, s.ChangedAt = e.was, e.before, cmp.Or(q.userBehind(e.Object, e.at), e.by), e.at
	// A rename or an insertion shows as several edits of one list, of which no one can be undone alone.
	s.Added = e.added && !last(e.Steps).Item
	if e.Steps != nil && last(e.Steps).Item && slices.ContainsFunc(q.editsOf(e.Object), func(other edit) bool {
		return other.Path != e.Path && holds(e.Steps[:len(e.Steps)-1].String(), other.Path)
	}) {
		s.Before = nil
	}
	// An error may ask for what is no longer there.
	wanted := e.was
	if what == "removed" {
		wanted = strings.TrimSuffix(e.Path[strings.LastIndexAny(e.Path, ".=")+1:], "]")
	}
	if what == "removed" {
		governRemoved(q, e.Field)
	}
	if len(wanted) > 2 && !slices.Contains(commonplace, wanted) && q.names(wanted) && !strings.HasPrefix(q.object.Name, wanted) && wanted != q.container {
		q.suspect(e.Field, Quoted, 0.9, "the error asks for %s, which it had before", wanted)
	}
	return s
}

// namesSuspect reports whether a field only brings in a Secret or ConfigMap whose content the error is about.
func (q *inquiry) namesSuspect(field Field) bool {
	return slices.ContainsFunc(q.suspects, func(s *Suspect) bool {
		return s.Object.Name == field.Value && s.Steps != nil && s.Steps[0].Name == "data" && s.strength(Governs) > 0.75*q.weight &&
			q.Created(s.Object) > q.since.Add(-time.Hour)
	})
}

func (q *inquiry) isInTheWay(field Field) bool {
	return slices.ContainsFunc(q.suspects, func(s *Suspect) bool {
		return s.Object == field.Object && s.Path != "" && holds(s.Path, field.Path) && s.strength(Violates, Stated, Quoted, Governs) > 0.55*q.weight
	})
}

// byRevision sets a change of a template against the pods that run well, with or without it.
func byRevision(q *inquiry, e edit) {
	sets := q.revisionsOf(e.Object)
	if q.pod != nil && q.pod.Ready || e.Object != graph.WorkloadOf(q.Graph, q.object) {
		return
	}
	for i, set := range slices.Backward(sets[:len(sets)-1]) {
		works := set.Kind == "Job" && q.Value(set).Int("status", "succeeded") > 0 ||
			slices.ContainsFunc(graph.PodsOf(q.Graph, set), func(pod *index.Pod) bool { return pod.Ready })
		switch {
		case !works:
			continue
		case i < slices.Index(sets, e.set):
			q.suspect(e.Field, Differs, 0.5, "the pods of the template before it work")
		default:
			q.suspect(e.Field, PeerHasIt, 1, "pods that have it work")
		}
		return
	}
}

// recency is how well a change at a time fits a fault that began at since. Either may be 0.
func recency(since, at index.Time) float64 {
	switch gap := since.Sub(at); {
	case at == 0:
		return 0.8
	case since == 0:
		return 0.6
	case gap < -10*time.Minute:
		return 0.2
	case gap < -time.Minute:
		return 0.5
	case gap < 30*time.Minute:
		return 1 - math.Log1p(max(gap.Minutes(), 0)*2)/20 // of two edits, the later one is the likelier
	case gap < 3*time.Hour:
		return 0.7
	case gap < 48*time.Hour:
		return 0.4
	}
	return 0
}

func before(since, at index.Time) string {
	switch gap := since.Sub(at); {
	case at == 0 || since == 0:
		return ""
	case gap < -time.Minute:
		return " " + prose.Duration(-gap) + " after the fault began"
	case gap < time.Minute:
		return " as the fault began"
	default:
		return " " + prose.Duration(gap) + " before the fault began"
	}
}

var observedKey = match.MustCompile(`(?m)^[-+][\s\x{a0}]*"?([a-zA-Z][\w-]{4,})"?:`)

// observedConfig reads the event in which an operator says which of its settings changed, and so sees what was cleared.
func observedConfig(q *inquiry) {
	operator := q.Index.OperatorOf(q.object)
	if operator == "" && q.object.Kind != "ClusterVersion" || q.since == 0 {
		return
	}
	for _, e := range q.observed() {
		if q.Index.InInstall(e.Time) || recency(q.since, e.Time) < 0.4 {
			continue
		}
		for _, found := range observedKey.FindAllStringSubmatch(e.Message, 8) {
			key := strings.ReplaceAll(found[1], "-", "")
			for _, kind := range strings.Fields(settingsOf[q.Index.OperatorOf(e.Object)]) {
				for _, path := range q.read(graph.Setting(kind)).fields {
					if path[0].Name == "spec" && strings.EqualFold(last(path).Name, key) {
						strength := recency(q.since, e.Time) * cmp.Or(q.nearness[graph.Setting(kind)], 0.7)
						q.suspect(q.field(graph.Setting(kind), path), Changed, strength, "an operator saw it change%s", before(q.since, e.Time)).Signals[0].Origin = e.Origin
						q.suspect(q.field(graph.Setting(kind), path), Differs, strength, "it is not as the operator last observed it")
					}
				}
			}
		}
	}
}
