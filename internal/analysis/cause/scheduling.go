package cause

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

// schedulerWords are what the scheduler says when a constraint rules a node out.
var schedulerWords = map[graph.Constraint]string{
	graph.NodeSelector:    "selector",
	graph.NodeAffinity:    "affinity",
	graph.Taint:           "taint",
	graph.VolumeAffinity:  "volume",
	graph.PodAntiAffinity: "anti-affinity",
	graph.PodAffinity:     "affinity",
	graph.HostPort:        "ports",
	graph.Resources:       "insufficient",
	graph.Cordon:          "unschedulable",
	graph.NodeCondition:   "taint",
}

// scheduling redoes the scheduler's decision, and proposes every constraint on the nodes that come nearest to taking the pod.
func scheduling(q *inquiry) {
	if q.health.Problem == graph.PodUnseen {
		q.suspect(q.fieldAt(q.holder, q.spec, "schedulerName"), Violates, either(q.spec.Text("schedulerName") == "default-scheduler", 0, 1.0),
			"no scheduler of that name is at work")
	}
	if q.pod == nil || q.pod.Unscheduled == nil {
		return
	}
	placements := graph.Place(q.Graph, q.pod)
	if q.pod.Owner != nil && q.pod.Owner.Kind == "DaemonSet" { // its controller has chosen the node
		placements = slices.DeleteFunc(slices.Clone(placements), func(p graph.Placement) bool {
			return slices.ContainsFunc(p.Exclusions, func(e graph.Exclusion) bool { return e.Field.Text("key") == "metadata.name" })
		})
	}
	distance := func(p graph.Placement) (far float64) {
		for _, e := range p.Exclusions {
			if far++; isStanding(q, p.Node, e) {
				far += 2
			}
		}
		return far
	}
	nearest := math.Inf(1)
	for _, p := range placements {
		if len(p.Exclusions) > 0 {
			nearest = min(nearest, distance(p))
		}
	}
	fitting := slices.ContainsFunc(placements, func(p graph.Placement) bool {
		return distance(p) <= nearest && !slices.ContainsFunc(p.Exclusions, func(e graph.Exclusion) bool {
			return e.Constraint == graph.NodeSelector || e.Constraint == graph.NodeAffinity
		})
	})
	type key struct {
		constraint graph.Constraint
		what       string
	}
	nodes := map[key]int{}
	for _, p := range placements {
		for _, e := range p.Exclusions {
			if nodes[key{e.Constraint, e.What}]++; distance(p) > nearest+1 || nodes[key{e.Constraint, e.What}] > 8 {
				continue
			}
			// Where the scheduler saw it otherwise, the archive does not hold all that it saw.
			strength := (0.6 + 0.4*q.says(schedulerWords[e.Constraint])) / (1 + distance(p) - nearest) / math.Sqrt(float64(len(p.Exclusions)))
			if isStanding(q, p.Node, e) {
				q.suspect(q.fieldOf(e.Source, e.Field), WorkedSince, 1, "it has been so since long before the fault")
			}
			excluded(q, p.Node, e, strength, fitting)
		}
	}
	for name, amount := range kube.Requests(q.spec) {
		if q.says("insufficient "+name) > 0 {
			// Of a node that would hold the pod once emptied, the scheduler says that it found no victims.
			tooLarge := q.says("preemption is not helpful") > 0 && q.says("no preemption victims") == 0
			withheld(q, name)
			requestsOf(q, name, either(tooLarge, 0.8, 0.55), fmt.Sprintf("no node has %s of %s free", kube.QuantityText(name, amount), name))
		}
	}
	// Without the nodes, the scheduler's word is all there is. Any other reason is of a node that the pod does ask for.
	if len(placements) == 0 && q.says("node affinity/selector") > 0 && q.says("insufficient", "too many", "unschedulable", "pod a", "volume", "ports") == 0 {
		for _, field := range []*index.Value{q.spec.Get("nodeSelector"), q.spec.Get("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")} {
			if field != nil {
				q.suspect(q.fieldOf(q.holder, field), Violates, 0.65, "the scheduler finds nodes that do not match it")
			}
		}
	}
	if q.says("too many pods") > 0 {
		consumers(q, q.Index.Nodes, "pods", 0.8)
	}
}

// withheld proposes the settings by which a node offers pods less than half of its memory or CPU.
func withheld(q *inquiry, resource string) {
	for _, p := range graph.Place(q.Graph, q.pod) {
		status := q.Value(p.Node.Ref).Get("status")
		has, offers := kube.Quantity(status.Get("capacity", resource)), kube.Quantity(status.Get("allocatable", resource))
		isOutOfReach := slices.ContainsFunc(p.Exclusions, func(e graph.Exclusion) bool { return e.Constraint != graph.Resources })
		if isOutOfReach || offers.IsZero() || 2*offers.MilliValue() > has.MilliValue() {
			continue
		}
		words := []string{"systemreserved." + resource, "kubereserved." + resource, "evictionhard." + resource}
		if resource == "cpu" {
			words = append(words, "reservedsystemcpus", "cpu.reserved")
		} else if slices.ContainsFunc(status.Each("capacity"), func(v *index.Value) bool { return strings.HasPrefix(v.Key(), "hugepages-") && v.Text() != "0" }) {
			words = []string{"hugepages=", "hugepages.pages"}
		}
		for _, setting := range q.settings() {
			for _, path := range q.read(setting.Object).fields {
				text := strings.ToLower(path.String() + " " + path.Value().Text())
				if isLeaf(path) && path[0].Name == "spec" && slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) }) {
					q.suspect(q.field(setting.Object, path), Violates, 0.8, "%s offers pods only %s of its %s of %s", p.Node.Short(),
						kube.QuantityText(resource, offers), kube.QuantityText(resource, has), resource)
				}
			}
		}
		return
	}
}

// isStanding reports whether a node's taint or cordon is a master's own, or is known to be much older than the fault.
func isStanding(q *inquiry, node *index.Node, e graph.Exclusion) bool {
	if e.Constraint == graph.Taint && node.IsMaster() && strings.HasPrefix(e.What, "node-role.kubernetes.io/") {
		return q.spec.Get("nodeSelector", e.Field.Text("key")) == nil
	}
	taint := e.Field
	if e.Constraint == graph.Cordon {
		taint = kube.Find(q.Value(node.Ref).Get("spec", "taints"), "key", "node.kubernetes.io/unschedulable")
	}
	added := index.ParseTime(taint.Text("timeAdded"))
	return added != 0 && q.since.Sub(added) > 48*time.Hour
}

func excluded(q *inquiry, node *index.Node, e graph.Exclusion, strength float64, fitting bool) {
	field := q.fieldOf(e.Source, e.Field)
	switch e.Constraint {
	case graph.NodeSelector, graph.NodeAffinity:
		key := cmp.Or(e.Field.Text("key"), e.Field.Key())
		if adder, added := selectorDefault(q, e.What); added {
			q.suspect(adder, Violates, 1.1*strength, "it adds %s to the pod, and no node that the pod may use has that", e.What)
			strength /= 2
		}
		if fitting {
			strength *= 0.6 // the nodes that it asks for are there, and something else keeps it off them
		}
		q.suspect(field, Violates, strength, "no node that it may use has %s; %s", e.What, labelValues(q, key))
		q.suspect(q.fieldAt(node.Ref, nil, "metadata", "labels", key), Violates, 0.45*strength, "the pod asks for %s", e.What)
	case graph.Taint:
		ofNode, ofPod := 0.9, 0.65
		if q.spec.Get("nodeSelector", e.Field.Text("key")) != nil {
			ofNode, ofPod = 0.3, 1 // it asks for the very nodes that the taint reserves
		}
		q.suspect(field, Violates, ofNode*strength, "%s does not tolerate %s", q.pod.Short(), e.What)
		if isStanding(q, node, e) {
			ofPod /= 2 // it was never meant to run there
		}
		q.suspect(q.fieldAt(q.holder, q.spec, "tolerations"), Violates, ofPod*strength, "none is for the taint %s of %s", e.What, node.Short())
	case graph.VolumeAffinity:
		q.suspect(field, Violates, 0.6*strength, "it ties claim %s to %s, where the pod cannot run", e.Detail, e.What)
		for _, set := range q.everywhere("MachineSet") {
			if v := q.Value(set); v.Text("spec", "replicas") == "0" && slices.ContainsFunc(kube.Texts(e.Field.Get("values")), func(zone string) bool {
				return len(q.read(set).occurrences(zone)) > 0
			}) {
				q.suspect(q.fieldAt(set, nil, "spec", "replicas"), Violates, strength, "it has no machine in the zone of claim %s", e.Detail)
			}
		}
	case graph.PodAntiAffinity:
		q.suspect(field, Violates, 0.8*strength, "each %s that it may use has such a pod, as %s has %s", e.What, node.Short(), e.Detail)
		workload := graph.WorkloadOf(q.Graph, q.pod.Ref)
		other := q.Index.Pod(index.RefTo("Pod", q.pod.Namespace, e.Detail))
		if other != nil && graph.WorkloadOf(q.Graph, other.Ref) == workload && workload != q.pod.Ref {
			q.suspect(q.fieldAt(workload, nil, "spec", "replicas"), Violates, 0.6*strength, "that is more pods than there are places for")
			if *other.Owner != *q.pod.Owner {
				q.suspect(q.fieldAt(workload, nil, "spec", "strategy"), Violates, strength, "no old pod goes until the new one, which needs its place, is ready").
					Advice = "Set maxUnavailable to 1."
			}
		}
	case graph.PodAffinity:
		q.suspect(field, Violates, strength, "no such pod runs in any %s", e.What)
	case graph.HostPort:
		q.suspect(field, Violates, strength, "%s holds that port on %s", e.Detail, node.Short())
	case graph.Resources:
		wanted, total := kube.Requests(q.spec)[e.Resource], kube.Quantity(q.Value(node.Ref).Get("status", "allocatable", e.Resource))
		if wanted.Cmp(total) <= 0 { // it would fit on an empty node
			consumers(q, []*index.Node{node}, e.Resource, 0.85*strength)
			strength *= 0.65
		}
		requestsOf(q, e.Resource, strength, e.Detail)
	case graph.Cordon:
		q.suspect(field, Violates, strength, "it keeps %s off the node", q.pod.Short()).Advice = "Uncordon it, if no maintenance is under way."
	case graph.NodeCondition:
		q.suspect(q.whole(node.Ref), Violates, 0.7*strength, "it has the taint %s", e.What)
	}
}

// selectorDefault returns the setting that adds a pair to the node selector of every pod of the namespace.
func selectorDefault(q *inquiry, pair string) (Field, bool) {
	namespace := index.RefTo("Namespace", "", q.holder.Namespace)
	field := q.fieldAt(namespace, nil, "metadata", "annotations", "openshift.io/node-selector")
	if field.Steps == nil {
		field = q.fieldAt(graph.Setting("Scheduler"), nil, "spec", "defaultNodeSelector")
	}
	return field, slices.Contains(strings.Split(strings.ReplaceAll(field.Value, " ", ""), ","), pair)
}

func labelValues(q *inquiry, key string) string {
	var values []string
	for _, node := range q.Index.Nodes {
		if label := graph.LabelsOf(q.Graph, node.Ref).Get(key); label != nil && !slices.Contains(values, strconv.Quote(label.Text())) {
			values = append(values, strconv.Quote(label.Text()))
		}
	}
	if len(values) == 0 {
		return "none has that label at all"
	}
	return "on the nodes it is " + prose.List(values)
}

// requestsOf proposes each container's request for a resource, by its share of the pod's.
func requestsOf(q *inquiry, name string, strength float64, note string) {
	amountsOf(q, "requests", name, strength, note)
}

// amountsOf proposes each container's request or limit of a resource, by how near it comes to the largest.
func amountsOf(q *inquiry, field, name string, strength float64, note string) {
	amountOf := func(container *index.Value) (*index.Value, float64) {
		v := cmp.Or(container.Get("resources", field, name), container.Get("resources", "limits", name))
		amount := kube.Quantity(v)
		return v, amount.AsApproximateFloat64()
	}
	largest := 0.0
	for _, container := range kube.Containers(q.spec) {
		_, amount := amountOf(container)
		largest = max(largest, amount)
	}
	template := templateOf(q.Value(graph.WorkloadOf(q.Graph, q.holder))).Get("spec", "containers")
	for _, container := range kube.Containers(q.spec) {
		v, amount := amountOf(container)
		if v == nil {
			continue
		}
		share := strength * cmp.Or(amount, 1) / cmp.Or(largest, 1)
		// A limit that stands alone in the template is the request too.
		if written := kube.Find(template, "name", container.Text("name")).Get("resources"); field == "requests" &&
			written.Get("requests", name) == nil && written.Get("limits", name) != nil {
			q.suspect(q.fieldAt(q.holder, container, "resources", "requests", name), Violates, 0.9*share, "%s, and without it the limit is requested", note)
			v = container.Get("resources", "limits", name)
		}
		if v != nil {
			q.suspect(q.fieldOf(q.holder, v), Violates, share, "%s", note)
		}
	}
}

// consumers proposes the workload that holds most of a resource on some nodes, where one does. "pods" counts pods.
func consumers(q *inquiry, nodes []*index.Node, name string, strength float64) {
	held, total := map[index.Ref]float64{}, 0.0
	for _, node := range nodes[:min(len(nodes), 20)] {
		for _, pod := range q.PodsOn(node.Name) {
			amount := kube.RequestsOf(pod).Amount(name)
			if name == "pods" {
				amount = 1
			}
			if !kube.HasEnded(pod.Phase) {
				held[graph.WorkloadOf(q.Graph, pod.Ref)] += amount
				total += amount
			}
		}
	}
	for workload, amount := range held {
		if amount < total/2 || total == 0 || graph.InPlatform(workload.Namespace) {
			continue
		}
		note := fmt.Sprintf(
			"its pods hold %.0f%% of the %s requested on %s",
			100*amount/total,
			name,
			either(len(nodes) == 1, nodes[0].Short(), prose.Count(min(len(nodes), 20), "node")),
		)
		if len(graph.PodsOf(q.Graph, workload)) > 2 {
			q.suspect(q.fieldAt(workload, nil, "spec", either(workload.Kind == "CronJob", "concurrencyPolicy", "replicas")), Violates, strength, "%s", note)
		}
		for _, path := range q.read(workload).ending("requests." + name) {
			q.suspect(q.field(workload, path), Violates, 0.8*strength, "%s", note)
		}
	}
}
