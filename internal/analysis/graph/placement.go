package graph

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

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

// placements remembers what is known of each node, and the latest decision: a workload's pods share their spec, and are asked about in turn.
type placements struct {
	of     index.Ref
	latest []Placement
	hosts  []*host // as Index.Nodes
}

// A host is a node as the scheduler sees it.
type host struct {
	*index.Node
	value, labels *index.Value
	// The rest is worked out when a pod gets that far.
	ports func() []heldPort
	free  func() kube.Resources
}

func newHost(g *Graph, node *index.Node) *host {
	h := &host{Node: node, value: g.Value(node.Ref), labels: LabelsOf(g, node.Ref)}
	h.ports = sync.OnceValue(func() (held []heldPort) {
		for _, other := range g.podsOn[node.Name] {
			for _, port := range kube.HostPorts(g.Value(other.Ref).Get("spec")) {
				if isPlaced(other) {
					held = append(held, heldPort{port, other})
				}
			}
		}
		return held
	})
	h.free = sync.OnceValue(func() kube.Resources {
		used, free := kube.Resources{}, kube.ResourcesOf(h.value.Get("status", "allocatable"))
		for _, other := range g.podsOn[node.Name] {
			if isPlaced(other) {
				used.Add(kube.RequestsOf(other))
			}
		}
		for name, amount := range used {
			left := free[name].DeepCopy()
			left.Sub(amount)
			free[name] = left
		}
		return free
	})
	return h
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
	g.placements.of, g.placements.latest = key, placeBy(g, pod, kube.Requests(g.Value(pod.Ref).Get("spec")))
	return g.placements.latest
}

// placeBy is Place with given requests. Without any, it need not read the pods that are on the nodes.
func placeBy(g *Graph, pod *index.Pod, requests kube.Resources) []Placement {
	for _, node := range g.Index.Nodes[len(g.placements.hosts):] {
		g.placements.hosts = append(g.placements.hosts, newHost(g, node))
	}
	spec := g.Value(pod.Ref).Get("spec")
	all := make([]Placement, 0, len(g.Index.Nodes))
	f := fit{Graph: g, pod: pod.Ref, spec: spec, requests: requests, hostPorts: kube.HostPorts(spec), domains: map[*index.Value]podsByDomain{}}
	f.resources = slices.Sorted(maps.Keys(f.requests))
	for _, f.node = range g.placements.hosts {
		f.exclusions = nil
		f.checkSelectors()
		f.checkTaints()
		f.checkVolumes()
		if !slices.ContainsFunc(f.exclusions, func(e Exclusion) bool { return e.Constraint < Taint }) {
			f.checkNeighbours()
			f.checkResources()
		}
		all = append(all, Placement{Node: f.node.Node, Exclusions: f.exclusions})
	}
	return all
}

// Exclusions returns the selectors and taints that keep a workload's template off a node, which may be nil.
func Exclusions(g *Graph, workload index.Ref, node *index.Node) []Exclusion {
	if node == nil {
		return nil
	}
	f := fit{Graph: g, pod: workload, spec: g.Value(workload).Get("spec", "template", "spec"), node: newHost(g, node)}
	f.checkSelectors()
	f.checkTaints()
	return slices.DeleteFunc(f.exclusions, func(e Exclusion) bool { return e.Constraint > Taint })
}

// fit tests one pod against one node after another.
type fit struct {
	*Graph
	pod       index.Ref
	spec      *index.Value
	requests  kube.Resources
	resources []string // the names of requests, in order
	hostPorts []kube.HostPort
	domains   map[*index.Value]podsByDomain // by affinity term

	node       *host
	exclusions []Exclusion
}

func (f *fit) exclude(e Exclusion) { f.exclusions = append(f.exclusions, e) }

func (f *fit) checkSelectors() {
	for _, pair := range f.spec.Each("nodeSelector") {
		if has := f.node.labels.Get(pair.Key()); has == nil || has.Text() != pair.Text() {
			f.exclude(Exclusion{Constraint: NodeSelector, What: pair.Key() + "=" + pair.Text(), Source: f.pod, Field: pair})
		}
	}
	required := f.spec.Get("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
	if unmet := kube.UnmetRequirement(required, f.node.Name, f.node.labels); unmet != nil {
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
		f.exclude(Exclusion{Constraint: Cordon, Source: f.node.Ref, Field: f.node.value.Get("spec", "unschedulable")})
	}
	ailing := false
	for _, taint := range f.node.value.Each("spec", "taints") {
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
		if volume.Get("persistentVolumeClaim") == nil {
			continue
		}
		claim := index.RefTo("PersistentVolumeClaim", f.pod.Namespace, volume.Text("persistentVolumeClaim", "claimName"))
		bound := index.RefTo("PersistentVolume", "", f.Value(claim).Text("spec", "volumeName"))
		if unmet := kube.UnmetRequirement(f.Value(bound).Get("spec", "nodeAffinity", "required"), f.node.Name, f.node.labels); unmet != nil {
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
	for _, port := range f.hostPorts {
		for _, held := range f.node.ports() {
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
	allocatable := f.node.value.Get("status", "allocatable")
	if allocatable == nil {
		return
	}
	for _, name := range f.resources {
		wanted, free := f.requests[name], f.node.free()[name]
		if wanted.Cmp(free) <= 0 {
			continue
		}
		total := kube.Quantity(allocatable.Get(name))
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
