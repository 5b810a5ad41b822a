package graph

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/base/match"
)

// genericHealth reads any kind: from the troubles in its status, else from its current warnings, else from its
// generation.
func genericHealth(g *Graph, o *index.Object) Health {
	if h, troubled := troubledHealth(g, o); troubled {
		// The install counts as complete with it, and an operator's resource has its ClusterOperator to speak for it.
		fromInstall := g.clock.installed && g.Index.InInstall(g.troubles[o.Ref][len(g.troubles[o.Ref])-1].Time) &&
			(o.Namespace == "" || InPlatform(o.Namespace))
		h.Latent = h.Latent || fromInstall || IsOperatorResource(o.Ref) && o.Namespace == "" && len(g.Index.Operators) > 0
		return h
	}
	warning := g.lastWarning(o.Ref, func(e *index.Entry) bool { return g.Index.Ongoing(e.End) })
	value := g.Value(o.Ref)
	if warning != nil && !saysReady(o, value) && !IsOperatorResource(o.Ref) {
		return g.clock.await(fromEntry(warning, Failing))
	}
	observed := value.Get("status", "observedGeneration")
	if observed != nil && observed.Int() > 0 && observed.Int() < value.Int("metadata", "generation") {
		return Health{
			State:   Progressing,
			Problem: NotReconciled,
			Origin:  o.Origin.At(observed),
		}
	}
	return Health{State: Healthy}
}

func saysReady(o *index.Object, value *index.Value) bool {
	conditions := index.ConditionsOf(o, value)
	return conditions.Get("Ready").Is(index.True) || conditions.Get("Available").Is(index.True)
}

// latentHealth is for the kinds whose failures are common, and matter only to what uses them.
func latentHealth(g *Graph, o *index.Object) Health {
	h := genericHealth(g, o)
	h.Latent = true
	return h
}

// troubledHealth reads the troubles that the index found in an object's status.
func troubledHealth(g *Graph, o *index.Object) (h Health, troubled bool) {
	troubles := g.troubles[o.Ref]
	if len(troubles) == 0 {
		return h, false
	}
	best := slices.MaxFunc(troubles, func(a, b *index.Entry) int { return cmp.Compare(informativeness(a), informativeness(b)) })
	h = fromEntry(best, NoProblem)
	h.Problem, h.Detail = problemOf(best)
	h.Earliest = troubles[0].Time
	if informativeness(best) < tellsWhy || best.Severity < index.Error {
		h = h.quoting(g.lastWarning(o.Ref, func(e *index.Entry) bool { return e.End >= best.Time }))
	}
	final := slices.ContainsFunc(troubles, func(e *index.Entry) bool {
		return e.Condition == "Failed" || e.Condition == "" && e.Reason == "Failed"
	})
	if h = g.clock.await(h); final && !g.clock.installing {
		h.State, h.Problem = Failed, HasFailed
	}
	if best.Condition == "Failure" { // the machine config controller dates it anew with each retry
		h.Since, h.Earliest = min(h.Since, o.Created), min(h.Earliest, o.Created)
		h = g.clock.awaitBriefly(h)
	}
	if g.Value(o.Ref).Text("metadata", "deletionTimestamp") != "" {
		h.Problem = NotDeleted
	}
	if best.Time == o.Created && best.Severity == index.Error && best.Condition == "" {
		h.Since = 0 // a phase or an error field that states no time may have been set at any time since
	}
	h.Latent = isSuperseded(g, o)
	return h, true
}

// tellsWhy is the informativeness from which a trouble gives a reason.
const tellsWhy = 4

// informativeness ranks the troubles of one object.
func informativeness(e *index.Entry) int {
	rank := int(e.Severity) - int(index.Warning)
	if e.Message != "" {
		rank += 2
	}
	if errtext.TellsOfFailure(e.Message) || e.Reason == "Retrying" {
		rank += tellsWhy
	}
	if strings.Contains(e.Message, ": ") && rank >= tellsWhy {
		rank += 2
	}
	return rank
}

func problemOf(e *index.Entry) (_ Problem, detail string) {
	switch e.Condition {
	case "":
		if e.Reason == "Error" || strings.Contains(e.Reason, "_") {
			return Failing, ""
		}
		return BadPhase, e.Reason
	case "Ready", "Available", "Healthy", "Admitted", "Accepted", "Installed", "Valid", "Published":
		return BadPhase, "not " + strings.ToLower(e.Condition)
	case "Degraded":
		return Degraded, ""
	}
	return Failing, ""
}

// isSuperseded reports whether o is one run among several, such as a backup or a build, and a later one has not failed.
func isSuperseded(g *Graph, o *index.Object) bool {
	finished := slices.ContainsFunc(g.troubles[o.Ref], func(e *index.Entry) bool {
		return e.Condition == "Failed" || e.Condition == "Succeeded" ||
			strings.HasSuffix(e.Reason, "Failed") && e.Condition == ""
	})
	if !finished || !runSuffix.MatchString(o.Name) {
		return false
	}
	return slices.ContainsFunc(g.inNamespace(o.Ref), func(other index.Ref) bool {
		return g.Created(other) > o.Created && series(other.Name) == series(o.Name)
	})
}

// runSuffix ends the name of one run among several: a number, a date, or the letters of a generated name.
var runSuffix = match.MustCompile(`-(?:\w*\d\w*|[b-df-hj-np-tv-z]{5})$`)

// series is a name without the number or random letters that tell one run from the next.
func series(name string) string { return name[:max(strings.LastIndexByte(name, '-'), 0)] }

// absentHealth is for an object that the archive does not hold.
func absentHealth(g *Graph, r index.Ref) Health {
	if kind := g.kindOf[kindKey(r)]; kind != nil && g.Index.Collected(kind, r.Namespace) && len(g.owned[r]) == 0 {
		return Health{State: Missing, Problem: NotFound}
	}
	if alerts := g.alerts[r]; len(alerts) > 0 && r.Kind != "PodDisruptionBudget" {
		worst := slices.MaxFunc(alerts, func(a, b *index.Alert) int { return cmp.Compare(a.Entry.Severity, b.Entry.Severity) })
		h := g.clock.await(fromEntry(worst.Entry, Alerting))
		h.Detail, h.Message = worst.Name, worst.Message
		return h
	}
	return inheritedHealth(g, r, Health{})
}

// ownedNeeds adds what an object owns, less its history.
func ownedNeeds(n *needList) {
	for _, owned := range n.owned[n.from] {
		edge := n.add(owned, "owns", nil)
		edge.Origin = n.OriginOf(owned, nil)
		edge.Irrelevant = n.Health(owned).State.Broken() && n.Health(owned).Latent
	}
}

// finalizerNeeds adds the garbage collector, where an object that is being deleted waits for it.
func finalizerNeeds(n *needList) {
	for _, finalizer := range n.value.Each("metadata", "finalizers") {
		if finalizer.Text() == "foregroundDeletion" || finalizer.Text() == "orphan" {
			n.add(operatorRef("kube-controller-manager"), "waits for the garbage collector of", finalizer)
		}
	}
}

// referenceKinds gives the kind that a field names, by the end of the field's name, less Name, Ref or Refs.
var referenceKinds = []struct{ ending, kind string }{
	{"secret", "Secret"}, {"secretkey", "Secret"}, {"configmap", "ConfigMap"}, {"configmapkey", "ConfigMap"},
	{"claim", "PersistentVolumeClaim"}, {"serviceaccount", "ServiceAccount"}, {"storageclass",
		"StorageClass"}, {"service", "Service"},
}

// referencedNeeds adds what the spec of an object of any kind names in its …Ref, secretName and like fields.
func referencedNeeds(n *needList) { addReferences(n, n.value.Get("spec"), "") }

func addReferences(n *needList, field *index.Value, key string) {
	if !field.IsList() {
		if to, ok := referenceIn(n, field, key); ok {
			// Such a field may as well name what the object is to make, so a missing one counts only if its error says so.
			edge := n.add(to, "refers to", field)
			edge.Irrelevant = n.Health(to).State == Missing
			return
		}
	}
	for _, inner := range field.Each() {
		addReferences(n, inner, cmp.Or(inner.Key(), key))
	}
}

// referenceIn reads a field, which stands under key, as a reference.
func referenceIn(n *needList, field *index.Value, key string) (to index.Ref, ok bool) {
	name, namespace := cmp.Or(field.Text(), field.Text("name")), cmp.Or(field.Text("namespace"), n.from.Namespace)
	if name == "" || field.Bool("optional") || strings.ContainsAny(name, " /") {
		return to, false
	}
	stem := strings.ToLower(key)
	for _, ending := range []string{"s", "ref", "name"} {
		stem = strings.TrimSuffix(stem, ending)
	}
	kindName := field.Text("kind")
	for _, reference := range referenceKinds {
		if kindName == "" && strings.HasSuffix(stem, strings.TrimSuffix(reference.ending, "s")) ||
			kindName == "" && strings.HasSuffix(stem, reference.ending) {
			kindName = reference.kind
		}
	}
	if kindName == "" && strings.HasSuffix(strings.TrimSuffix(key, "s"), "Ref") {
		kindName = stem
	}
	if kindName == "" {
		return to, false
	}
	group, _, versioned := strings.Cut(field.Text("apiVersion"), "/")
	if !versioned {
		group = cmp.Or(field.Text("apiGroup"), field.Text("group"))
	}
	kind := n.Index.Kind(strings.TrimSuffix(kindName+"."+group, "."))
	switch {
	case kind == nil:
		return index.Ref{Group: group, Kind: field.Text("kind"), Namespace: namespace, Name: name}, field.Text("kind") != ""
	case kind.Namespaced:
		return kind.Ref(namespace, name), namespace != ""
	}
	return kind.Ref("", name), true
}
