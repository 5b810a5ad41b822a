package graph

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/kube"
)

// A Constraint is a kind of reason why a pod may not run on a node.
type Constraint int

// The constraints, from those that a pod is meant to have to those that are an accident of the moment.
const (
	NodeSelector Constraint = iota
	NodeAffinity
	Taint
	VolumeAffinity
	PodAntiAffinity
	PodAffinity
	HostPort
	Resources
	Cordon
	NodeCondition // a taint that the node has for being down or under pressure
)

// An Exclusion is one reason why a pod may not run on one node.
type Exclusion struct {
	Constraint Constraint
	// What is the label, taint, port or resource concerned.
	What string
	// Resource is the name of the resource, for that Constraint.
	Resource string
	// Detail gives the figures, or the other object.
	Detail string
	// Source and Field are where the constraint is written.
	Source index.Ref
	Field  *index.Value
}

// A Placement is the scheduler's decision for a pod and a node, worked out again.
type Placement struct {
	Node       *index.Node
	Exclusions []Exclusion
}

// placements remembers what is on each node, and the latest decision: a workload's pods share their spec, and are asked about in turn.
type placements struct {
	of        index.Ref
	latest    []Placement
	requested map[string]kube.Resources // by node
	ports     map[string][]heldPort     // by node
}

// Place works out what keeps a pod off each node. It returns nil where the nodes are not in the archive.
func Place(g *Graph, pod *index.Pod) []Placement {
	key := pod.Ref
	if pod.Owner != nil && slices.Contains([]string{"ReplicaSet", "ReplicationController", "Job"}, pod.Owner.Kind) {
		key = *pod.Owner
	}
	if g.placements.of == key {
		return g.placements.latest
	}
	all, domains := make([]Placement, 0, len(g.Index.Nodes)), map[*index.Value]podsByDomain{}
	for _, node := range g.Index.Nodes {
		f := fit{Graph: g, pod: pod.Ref, spec: g.Value(pod.Ref).Get("spec"), node: node, labels: LabelsOf(g, node.Ref), domains: domains}
		f.checkSelectors()
		f.checkTaints()
		f.checkVolumes()
		if len(f.exclusions) == 0 || !slices.ContainsFunc(f.exclusions, func(e Exclusion) bool { return e.Constraint < Taint }) {
			f.checkNeighbours()
			f.checkResources()
		}
		all = append(all, Placement{Node: node, Exclusions: f.exclusions})
	}
	g.placements.of, g.placements.latest = key, all
	return all
}

// Exclusions returns the selectors and taints that keep a workload's template off a node, which may be nil.
func Exclusions(g *Graph, workload index.Ref, node *index.Node) []Exclusion {
	if node == nil {
		return nil
	}
	f := fit{
		Graph:  g,
		pod:    workload,
		spec:   g.Value(workload).Get("spec", "template", "spec"),
		node:   node,
		labels: LabelsOf(g, node.Ref),
	}
	f.checkSelectors()
	f.checkTaints()
	return slices.DeleteFunc(f.exclusions, func(e Exclusion) bool { return e.Constraint > Taint })
}

// fit tests one pod against one node.
type fit struct {
	*Graph
	pod          index.Ref
	node         *index.Node
	spec, labels *index.Value
	exclusions   []Exclusion
	domains      map[*index.Value]podsByDomain // by affinity term
}

func (f *fit) exclude(e Exclusion) { f.exclusions = append(f.exclusions, e) }

func (f *fit) checkSelectors() {
	for _, pair := range f.spec.Each("nodeSelector") {
		if has := f.labels.Get(pair.Key()); has == nil || has.Text() != pair.Text() {
			f.exclude(Exclusion{Constraint: NodeSelector, What: pair.Key() + "=" + pair.Text(), Source: f.pod, Field: pair})
		}
	}
	required := f.spec.Get("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
	if unmet := kube.UnmetRequirement(required, f.node.Name, f.labels); unmet != nil {
		f.exclude(Exclusion{Constraint: NodeAffinity, What: wordRequirement(unmet), Source: f.pod, Field: unmet})
	}
}

func wordRequirement(requirement *index.Value) string {
	var values []string
	for _, value := range requirement.Each("values") {
		values = append(values, value.Text())
	}
	return strings.TrimSpace(requirement.Text("key") + " " + requirement.Text("operator") + " " + strings.Join(values, ","))
}

func (f *fit) checkTaints() {
	const cordon = "node.kubernetes.io/unschedulable"
	if f.node.Cordoned {
		f.exclude(Exclusion{Constraint: Cordon, Source: f.node.Ref, Field: f.Value(f.node.Ref).Get("spec", "unschedulable")})
	}
	ailing := false
	for _, taint := range f.Value(f.node.Ref).Each("spec", "taints") {
		if taint.Text("effect") == "PreferNoSchedule" || taint.Text("key") == cordon || kube.Tolerates(f.spec, taint) {
			continue
		}
		what := kube.TaintText(taint)
		constraint := Taint
		if strings.HasPrefix(what, "node.kubernetes.io/") {
			constraint, ailing = NodeCondition, true
		}
		f.exclude(Exclusion{Constraint: constraint, What: what, Source: f.node.Ref, Field: taint})
	}
	if !ailing && f.Health(f.node.Ref).State >= Progressing {
		f.exclude(Exclusion{Constraint: NodeCondition, What: "node.kubernetes.io/not-ready:NoSchedule", Source: f.node.Ref})
	}
}

func (f *fit) checkVolumes() {
	for _, volume := range f.spec.Each("volumes") {
		claim := index.RefTo("PersistentVolumeClaim", f.pod.Namespace, volume.Text("persistentVolumeClaim", "claimName"))
		bound := index.RefTo("PersistentVolume", "", f.Value(claim).Text("spec", "volumeName"))
		if unmet := kube.UnmetRequirement(f.Value(bound).Get("spec", "nodeAffinity", "required"), f.node.Name, f.labels); unmet != nil {
			f.exclude(
				Exclusion{Constraint: VolumeAffinity, What: wordRequirement(unmet), Detail: claim.Name, Source: bound, Field: unmet},
			)
		}
	}
}

func (f *fit) checkNeighbours() {
	const required = "requiredDuringSchedulingIgnoredDuringExecution"
	for _, term := range f.spec.Each("affinity", "podAntiAffinity", required) {
		if other := f.neighbour(term); other != nil {
			f.exclude(
				Exclusion{
					Constraint: PodAntiAffinity,
					What:       term.Text("topologyKey"),
					Detail:     other.Name,
					Source:     f.pod,
					Field:      term,
				},
			)
		}
	}
	for _, term := range f.spec.Each("affinity", "podAffinity", required) {
		if f.neighbour(term) == nil && !kube.Selects(term.Get("labelSelector"), LabelsOf(f.Graph, f.pod)) {
			f.exclude(Exclusion{Constraint: PodAffinity, What: term.Text("topologyKey"), Source: f.pod, Field: term})
		}
	}
	for _, port := range kube.HostPorts(f.spec) {
		for _, held := range f.heldPorts() {
			if port.Conflicts(held.HostPort) {
				f.exclude(Exclusion{Constraint: HostPort, What: port.Field.Text(), Detail: held.by.String(), Source: f.pod, Field: port.Field})
				return
			}
		}
	}
}

type heldPort struct {
	kube.HostPort
	by *index.Pod
}

func (f *fit) heldPorts() []heldPort {
	held, known := f.placements.ports[f.node.Name]
	if !known {
		for _, other := range f.podsOn[f.node.Name] {
			for _, port := range kube.HostPorts(f.Value(other.Ref).Get("spec")) {
				if isPlaced(other) {
					held = append(held, heldPort{port, other})
				}
			}
		}
		f.placements.ports[f.node.Name] = held
	}
	return held
}

func isPlaced(pod *index.Pod) bool {
	return pod.Node != "" && !kube.HasEnded(pod.Phase)
}

// podsByDomain has a pod for each value of a topology key. A node without that label is a domain of its own.
type podsByDomain map[label]*index.Pod

// neighbour returns a pod that an affinity term selects in the node's topology domain, or nil.
func (f *fit) neighbour(term *index.Value) *index.Pod {
	key := term.Text("topologyKey")
	domainOf := func(node string) label {
		if value := LabelsOf(f.Graph, nodeRef(node)).Text(key); value != "" {
			return label{key, value}
		}
		return label{value: node}
	}
	if f.domains[term] == nil {
		f.domains[term] = podsByDomain{}
		for _, namespace := range kube.AffinityNamespaces(term, f.pod.Namespace, f.namespaceLabels) {
			for _, other := range PodsSelected(f.Graph, namespace, term.Get("labelSelector")) {
				if isPlaced(other) && f.domains[term][domainOf(other.Node)] == nil {
					f.domains[term][domainOf(other.Node)] = other
				}
			}
		}
	}
	return f.domains[term][domainOf(f.node.Name)]
}

// namespaceLabels has every namespace that holds a pod. The labels are nil where it was not collected itself.
func (f *fit) namespaceLabels() map[string]*index.Value {
	all := map[string]*index.Value{}
	for _, pod := range f.Index.Pods {
		if _, known := all[pod.Namespace]; !known {
			all[pod.Namespace] = LabelsOf(f.Graph, index.RefTo("Namespace", "", pod.Namespace))
		}
	}
	return all
}

// checkResources counts only the pods in the archive, so a node may have less room than it seems to.
func (f *fit) checkResources() {
	allocatable := f.Value(f.node.Ref).Get("status", "allocatable")
	requests := kube.Requests(f.spec)
	if allocatable == nil || len(requests) == 0 {
		return
	}
	used := f.placements.requested[f.node.Name]
	if used == nil {
		used = kube.Resources{}
		for _, other := range f.podsOn[f.node.Name] {
			if isPlaced(other) {
				used.Add(kube.RequestsOf(other))
			}
		}
		f.placements.requested[f.node.Name] = used
	}
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		wanted, total := requests[name], kube.Quantity(allocatable.Get(name))
		free := total.DeepCopy()
		free.Sub(used[name])
		if wanted.Cmp(free) <= 0 {
			continue
		}
		detail := fmt.Sprintf("%s has %s free of %s allocatable", f.node.Name, kube.QuantityText(name, free),
			kube.QuantityText(name, total))
		f.exclude(
			Exclusion{
				Constraint: Resources,
				Resource:   name,
				What:       kube.QuantityText(name, wanted) + " " + strings.Replace(name, "cpu", "CPU", 1),
				Detail:     detail,
				Source:     f.pod,
			},
		)
	}
}
