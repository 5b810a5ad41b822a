package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/base/match"
)

// Replicas returns how many pods a workload wants, and how many of them are ready.
func Replicas(g *Graph, r index.Ref) (wanted, ready int) {
	v := g.Value(r)
	if r.Kind == "DaemonSet" {
		return v.Int("status", "desiredNumberScheduled"), v.Int("status", "numberReady")
	}
	wanted = 1
	if replicas := v.Get("spec", "replicas"); replicas != nil {
		wanted = replicas.Int()
	}
	return wanted, max(v.Int("status", "readyReplicas"), v.Int("status", "availableReplicas"))
}

func workloadHealth(g *Graph, o *index.Object) Health {
	wanted, ready := Replicas(g, o.Ref)
	if saysNothing(g.Value(o.Ref).Get("status")) || g.Value(o.Ref).Get("spec") == nil && o.Kind != "DaemonSet" {
		return inheritedHealth(g, o.Ref, Health{})
	}
	if wanted == 0 && o.Kind != "DaemonSet" {
		return Health{State: Healthy}
	}
	h, troubled := troubledHealth(g, o)
	if refused, ok := refusedHealth(g, o, wanted); ok {
		return refused
	}
	switch {
	case troubled && ready >= wanted && h.Reason == "ProgressDeadlineExceeded":
		h.Problem = RolloutStuck
	case troubled && ready < wanted:
		h.Problem = PodsUnready
	case troubled:
	case ready < wanted:
		h = g.clock.await(Health{Since: lastChange(g, o), Problem: PodsUnready})
		// Nothing dates the state, and pods that are all well tell of a count that is only late.
		if pods := PodsOf(g, o.Ref); len(pods) >= wanted {
			h.State = Progressing
		}
		// A DaemonSet counts the pods of nodes that are gone or rebooting.
		if o.Kind == "DaemonSet" && (ready > 0 || g.clock.updating) {
			h.State = Progressing
		}
	default:
		h = Health{State: Healthy}
	}
	h = inheritedHealth(g, o.Ref, h)
	if h.State >= Progressing && ready < wanted && h.Problem == PodsFailing {
		h.Problem = PodsUnready
	}
	if h.Problem == PodsUnready {
		h.Detail = fmt.Sprintf("%d of %d", ready, wanted)
	}
	return h
}

// inheritedHealth makes an owner as ill as the worst of what it owns, and dates it by that.
func inheritedHealth(g *Graph, r index.Ref, own Health) Health {
	for _, owned := range g.owned[r] {
		part := g.Health(owned)
		if part.State < Progressing || part.Latent || owned.Kind != "Pod" && !IsWorkload(owned) {
			continue
		}
		if own.State < Progressing || own.Entry == nil && own.State <= part.State && own.Earliest == 0 {
			own = Health{
				State:    part.State,
				Since:    part.Since,
				Earliest: part.Earliest,
				Problem:  cmp.Or(own.Problem, PodsFailing),
				Detail:   own.Detail,
			}
		}
		if own.Entry == nil {
			own.Since = max(own.Since, part.Since)
		}
		own.State, own.Earliest = max(own.State, part.State), min(own.Earliest, part.Earliest)
	}
	return own
}

// lastChange is the last time that a workload was made, or made a pod.
func lastChange(g *Graph, o *index.Object) index.Time {
	last := o.Created
	for _, pod := range PodsOf(g, o.Ref) {
		last = max(last, pod.Created, pod.ReadyChanged)
	}
	for _, owned := range g.owned[o.Ref] {
		last = max(last, g.Created(owned))
	}
	return last
}

// PodsOf returns the pods that an object owns, directly or not.
func PodsOf(g *Graph, r index.Ref) (pods []*index.Pod) {
	for _, owned := range g.owned[r] {
		if pod := g.Index.Pod(owned); pod != nil {
			pods = append(pods, pod)
		} else if IsWorkload(owned) && owned.Kind != r.Kind && !slices.Contains(g.Index.OwnersOf(r), owned) {
			pods = append(pods, PodsOf(g, owned)...)
		}
	}
	return pods
}

// refusedHealth is for a workload that lacks pods because they are refused. Such events come ever more rarely, so old
// ones count.
func refusedHealth(g *Graph, o *index.Object, wanted int) (Health, bool) {
	for _, e := range g.troubles[o.Ref] {
		if e.Condition == "ReplicaFailure" {
			return awaitRefusal(g, o, fromEntry(e, CannotCreatePods)), true
		}
	}
	refusal := g.lastWarning(
		o.Ref,
		func(e *index.Entry) bool { return e.Reason == "FailedCreate" && e.End > g.clock.installEnd },
	)
	if refusal == nil {
		return Health{}, false
	}
	existing := 0
	for _, pod := range PodsOf(g, o.Ref) {
		if pod.Created > refusal.End {
			return Health{}, false
		}
		if pod.Phase != "Failed" {
			existing++
		}
	}
	existing = max(existing, g.Value(o.Ref).Int("status", "replicas"),
		g.Value(o.Ref).Int("status", "currentNumberScheduled"))
	h := fromEntry(refusal, CannotCreatePods)
	for _, e := range g.warnings()[o.Ref] {
		if e.Reason == refusal.Reason && e.Time > g.clock.installEnd {
			h.Since, h.Earliest = min(h.Since, e.Time), min(h.Since, e.Time)
		}
	}
	return awaitRefusal(g, o, h), existing < max(wanted, 1)
}

// awaitRefusal has no patience with a policy's verdict. A webhook, an account or a quota's count may be a moment late.
func awaitRefusal(g *Graph, o *index.Object, h Health) Health {
	isLeaving := func(r index.Ref) bool { return g.Index.Pod(r) != nil && g.Index.Pod(r).Deleting }
	mayPass := !strings.Contains(h.Message, "is forbidden") || passingRefusal.MatchString(h.Message) ||
		strings.Contains(h.Message, "exceeded quota") && slices.ContainsFunc(g.OfKind("", "Pod", o.Namespace), isLeaving)
	if mayPass {
		return g.clock.awaitBriefly(h)
	}
	return g.clock.awaitFor(h, 0)
}

var passingRefusal = match.MustCompile(`service ?account|status unknown for quota|being terminated|unable to find annotation`)

func workloadNeeds(n *needList) {
	refused := n.Health(n.from).Problem == CannotCreatePods
	specNeeds(n, n.value.Get("spec", "template", "spec"))
	for _, edge := range n.edges {
		// All but the account are missed by its pods, not by the workload.
		edge.Irrelevant = !refused || edge.To.Kind != "ServiceAccount"
	}
	for _, quota := range n.OfKind("", "ResourceQuota", n.from.Namespace) {
		n.infer(quota, "is limited by", Certain).Irrelevant = !refused
	}
}

func jobHasFailed(g *Graph, job index.Ref) bool {
	return slices.ContainsFunc(g.troubles[job], func(e *index.Entry) bool { return e.Condition == "Failed" })
}

// jobKeepsFailing reports whether a user's Job, which still has retries left, has failed on all of several.
func jobKeepsFailing(g *Graph, job index.Ref) bool {
	status := g.Value(job).Get("status")
	return !InPlatform(job.Namespace) && status.Int("failed") >= 2 && status.Int("succeeded") == 0 &&
		!slices.ContainsFunc(PodsOf(g, job), func(pod *index.Pod) bool { return pod.Ready })
}

// jobIsHistory reports whether a Job is from the install or long past, or a later one of its CronJob has run to an end.
func jobIsHistory(g *Graph, job index.Ref) bool {
	o := g.Object(job)
	if o.Owner == nil || o.Owner.Kind != "CronJob" {
		return jobHasFailed(g, job) && (g.troubles[job][0].Time <= g.clock.installEnd ||
			g.clock.lasted(g.troubles[job][0].Time, 7*24*time.Hour))
	}
	if index.ParseTime(g.Value(*o.Owner).Text("status", "lastSuccessfulTime")) > o.Created {
		return true
	}
	return slices.ContainsFunc(g.owned[*o.Owner], func(other index.Ref) bool {
		return g.Created(other) > o.Created && (g.Value(other).Int("status", "succeeded") > 0 || jobHasFailed(g, other))
	})
}

func jobHealth(g *Graph, o *index.Object) Health {
	if g.Value(o.Ref).Text("status", "completionTime") != "" {
		return Health{State: Healthy}
	}
	h, troubled := troubledHealth(g, o)
	if refused, ok := refusedHealth(g, o, 1); ok {
		refused.State = max(refused.State, h.State)
		h, troubled = refused, true
	}
	if !troubled {
		return inheritedHealth(g, o.Ref, Health{State: Healthy})
	}
	h.Latent = jobIsHistory(g, o.Ref) || isSuperseded(g, o) && o.Owner == nil
	// A failure is stated only once the retries are used up, and each run of a CronJob repeats the last.
	h.Earliest = o.Created
	if o.Owner != nil && o.Owner.Kind == "CronJob" {
		h.Earliest = index.ParseTime(g.Value(*o.Owner).Text("status", "lastSuccessfulTime"))
	}
	return h
}

func cronJobHealth(g *Graph, o *index.Object) Health {
	if g.Value(o.Ref).Bool("spec", "suspend") {
		return Health{State: Healthy}
	}
	h := inheritedHealth(g, o.Ref, genericHealth(g, o))
	if h.Problem == PodsFailing {
		h.Problem = JobFailing
	}
	return h
}

// buildHealth counts a failed build for a day, unless a later one has replaced it.
func buildHealth(g *Graph, o *index.Object) Health {
	h := genericHealth(g, o)
	h.Latent = h.Latent || g.clock.lasted(cmp.Or(h.Since, o.Created), 24*time.Hour)
	h.Earliest = o.Created
	return h
}

func budgetNeeds(n *needList) {
	selector := n.value.Get("spec", "selector")
	for _, pod := range PodsSelected(n.Graph, n.from.Namespace, selector) {
		n.add(pod.Ref, "counts", selector)
	}
	// Without the budget itself, it is taken to be for the workload of its name.
	for _, kind := range []string{"Deployment", "StatefulSet"} {
		if workload := index.RefTo(kind, n.from.Namespace, n.from.Name); n.value == nil &&
			n.Health(workload).State == Failed {
			n.infer(workload, "counts the pods of", Likely)
		}
	}
}

// WorkloadOf names what a pod or workload is a part of: its topmost owner that runs pods. Anything else is its own.
func WorkloadOf(g *Graph, r index.Ref) index.Ref {
	if r.Kind != "Pod" && !IsWorkload(r) {
		return r
	}
	top, known := g.workloads[r]
	if known {
		return top
	}
	top = r
	for _, owner := range g.Index.OwnersOf(r) {
		if IsWorkload(owner) {
			top = owner
		}
	}
	if top.Kind == "ReplicaSet" && g.Object(top) == nil && series(top.Name) != "" {
		top = index.RefTo("Deployment", top.Namespace, series(top.Name))
	}
	g.workloads[r] = top
	return top
}
