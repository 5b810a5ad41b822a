package index

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"inquest/index/internal/scan"
	"inquest/internal/base/match"
)

// A resize is one change in the size of a Deployment's ReplicaSet.
type resize struct {
	at       Time
	set      string
	up       bool
	from, to string // from is "" where the event does not say
	origin   Origin
}

var (
	setResized = match.MustCompile(`Scaled (up|down) replica set (\S+)(?: from (\d+))? to (\d+)(?: from (\d+))?`)
	podDeleted = match.MustCompile(`(?i)delete Pod \S+-(\d+) in StatefulSet`)
)

// sameAct is how far apart the records of one act may be dated.
const sameAct = 5 * time.Second

// addScalingEntries adds the scalings that only events tell of, as the scale subresource leaves no dated manager.
func addScalingEntries(a *assembly, events []event) {
	resizes := map[Ref][]resize{}
	shrunk := map[Ref][]*Entry{}
	autoscaled := map[string][]Time{} // by namespace
	for _, e := range events {
		switch {
		case e.Reason == "SuccessfulRescale":
			times, _ := e.occurrences()
			autoscaled[e.Object.Namespace] = append(autoscaled[e.Object.Namespace], times...)
		case e.Reason == "SuccessfulDelete" && e.Object.Kind == "StatefulSet":
			shrunk[e.Object] = append(shrunk[e.Object], e.Entry)
		case e.Reason == "ScalingReplicaSet":
			if m := setResized.FindStringSubmatch(e.Message); m != nil {
				times, _ := e.occurrences()
				for _, at := range times {
					resizes[e.Object] = append(resizes[e.Object], resize{at: at, set: m[2], up: m[1] == "up", from: m[3] + m[5], to: m[4], origin: e.Origin})
				}
			}
		}
	}
	add := func(workload Ref, r resize) {
		near := func(t Time) bool { return r.at.Sub(t).Abs() <= sameAct }
		o := a.ix.Object(workload)
		edited := o != nil && slices.ContainsFunc(o.writes(), func(w scan.Write) bool { return near(Time(w.Time)) && a.ix.isEdit(o, w) })
		// Operators size the platform's workloads, but do not turn them off.
		byOperator := isPlatformNamespace(a.ix, workload.Namespace) && r.to != "0"
		if edited || byOperator || a.ix.InInstall(r.at) || slices.ContainsFunc(autoscaled[workload.Namespace], near) {
			return
		}
		message := "Scaled to " + r.to
		if r.from != "" {
			message = fmt.Sprintf("Scaled from %s to %s", r.from, r.to)
		}
		a.timeline.add(Entry{Time: r.at, Object: workload, Reason: changeScaled, Message: message, Origin: r.origin, Source: SourceChange}, changeScaled, r.to)
	}
	for workload, all := range resizes {
		for _, r := range scalingsAmong(a.ix, workload.Namespace, all) {
			add(workload, r)
		}
	}
	for workload, deletions := range shrunk {
		if r, ok := lastShrinking(a, workload, deletions); ok {
			add(workload, r)
		}
	}
}

// scalingsAmong returns the resizes of one Deployment that are no steps of a rollout.
func scalingsAmong(ix *Index, namespace string, all []resize) (scalings []resize) {
	slices.SortStableFunc(all, func(x, y resize) int { return cmp.Compare(x.at, y.at) })
	current := "" // the set that last grew
	for i, r := range all {
		other := func(within time.Duration, among []resize) bool {
			return slices.ContainsFunc(among, func(o resize) bool { return o.set != r.set && o.at.Sub(r.at).Abs() <= within })
		}
		set := ix.Object(RefTo("ReplicaSet", namespace, r.set))
		var rolling bool
		switch {
		case r.up && (set == nil && current == "" || set != nil && r.at.Sub(set.Created) <= sameAct):
			rolling = true
		case current == "":
			rolling = other(10*time.Minute, all)
		case current != r.set:
			rolling = true
		default: // the strategy Recreate empties one set, and fills the next when the pods are gone
			rolling = other(sameAct, all) || r.to == "0" && other(time.Minute, all[i:])
		}
		if r.up {
			current = r.set
		}
		if !rolling {
			scalings = append(scalings, r)
		}
	}
	return scalings
}

// lastShrinking dates a StatefulSet's present size by the deletion of the first pod beyond it.
func lastShrinking(a *assembly, workload Ref, deletions []*Entry) (r resize, found bool) {
	o := a.ix.Object(workload)
	if o == nil {
		return r, false
	}
	spec := a.decode(o).Get("spec")
	beyond := strconv.Itoa(spec.Int("ordinals", "start") + spec.Int("replicas"))
	for _, e := range deletions {
		if m := podDeleted.FindStringSubmatch(e.Message); m != nil && m[1] == beyond && e.End > r.at {
			r, found = resize{at: e.End, to: spec.Text("replicas"), origin: e.Origin}, spec.Text("replicas") != ""
		}
	}
	return r, found
}
