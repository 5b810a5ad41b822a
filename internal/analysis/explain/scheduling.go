package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

// explainUnscheduled names the constraint that rules out the nodes which come nearest to taking the pod.
func explainUnscheduled(a *account, pod *index.Pod) {
	a.Cause = schedulersCount(a.health.Message)
	defer sayAutoscaler(a, pod)
	nearest := nearestPlacements(a, pod)
	if len(nearest) == 0 || len(nearest[0].Exclusions) == 0 {
		explainByCount(a, pod)
		return
	}
	deciding := nearest[0].Exclusions[0]
	var nodes []string
	for _, placement := range nearest {
		nodes = append(nodes, placement.Node.Name)
	}
	those := prose.Subject(nodes, "node", "has", "have")
	if isEveryWorker(a, nodes) {
		those = "every worker node has"
	}
	a.cite(deciding.Source, deciding.Field, "The constraint, in %s", deciding.Source.Short())
	switch deciding.Constraint {
	case graph.NodeSelector:
		explainSelector(a, pod)
	case graph.NodeAffinity:
		a.because("no node that it may use meets its required node affinity, %s", deciding.What)
		sayLabelValues(a, deciding.Field.Text("key"))
		a.advise("Correct the affinity, or label a node: %s", Command(a.Graph, "edit", graph.WorkloadOf(a.Graph, pod.Ref)))
	case graph.Taint:
		a.because("%s the taint %s, which it does not tolerate", those, deciding.What)
		a.say("No toleration of the pod matches it, and no other node comes nearer to taking the pod.")
		a.advise("Add a toleration for it, or take the taint off: %s", shell.Command("oc adm taint node %s %s-", nodes[0], deciding.What))
	case graph.VolumeAffinity:
		a.because("the volume of claim %s is tied by its node affinity to %s, where the pod cannot run", deciding.Detail,
			deciding.What)
		sayLabelValues(a, deciding.Field.Text("key"))
		a.say("A volume cannot move to another zone or node.")
		a.advise("Bring back a node that meets it, or replace the volume: %s", shell.Command("oc describe %s", deciding.Source))
	case graph.PodAntiAffinity:
		a.because("its required anti-affinity allows one pod for each %s, and each that it may use has one", deciding.What)
		a.say("It could run on %s (%s), but %s is there already.", prose.Count(len(nodes), "node"), prose.List(nodes),
			deciding.Detail)
		saySelector(a, pod)
		sayRolloutDeadlock(a, pod, a.Index.Pod(index.RefTo("Pod", pod.Namespace, deciding.Detail)))
		a.advise("Add a node that it may use, or run fewer replicas.")
	case graph.PodAffinity:
		a.because("its required pod affinity finds no pod to run beside, by %s", deciding.What)
		a.say("It looks for pods labelled %s.", pairs(deciding.Field.Get("labelSelector", "matchLabels")))
	case graph.HostPort:
		a.because("host port %s is taken on every node that it may use", deciding.What)
		a.say("On %s it is in use by %s.", nodes[0], deciding.Detail)
		saySelector(a, pod)
		a.advise("Give it another hostPort, or run no more replicas than there are nodes for it.")
	case graph.Resources:
		a.because("it requests %s, more than any node that it may use has free", deciding.What)
		for _, placement := range nearest[:min(len(nearest), 3)] {
			a.say("Node %s.", placement.Exclusions[0].Detail)
		}
		sayDefaultedResources(a, pod)
		sayShortage(a, nodes, deciding.Resource)
		a.advise("Lower its requests, or add capacity: inquest show ARCHIVE nodes")
	case graph.Cordon:
		a.because("%s cordoned, and no other will do", prose.Subject(nodes, "node", "is", "are"))
		a.say("Nothing else keeps it off %s, which is marked unschedulable.", prose.List(nodes))
		a.advise("If no maintenance is under way: %s", shell.Command("oc adm uncordon %s", nodes[0]))
	case graph.NodeCondition:
		a.because("%s the taint %s, and no other will do", those, deciding.What)
	}
	if deciding.Source.Kind != "Pod" && a.Culprit.Name == "" && deciding.Constraint != graph.NodeCondition {
		a.Culprit = deciding.Source
	}
}

// sayRolloutDeadlock is for a new pod whose place is held by an old pod of its own Deployment.
func sayRolloutDeadlock(a *account, pod, holder *index.Pod) {
	workload := graph.WorkloadOf(a.Graph, pod.Ref)
	if holder == nil || holder.Owner == nil || pod.Owner == nil || *holder.Owner == *pod.Owner ||
		graph.WorkloadOf(a.Graph, holder.Ref) != workload {
		return
	}
	strategy := a.Value(workload).Get("spec", "strategy")
	a.Culprit = workload
	a.because("its required anti-affinity keeps it from the old pods of %s, and the rollout lets none of them go first",
		Name(workload))
	a.say("With maxUnavailable %s, which is rounded down, an old pod goes only once the surge pod is ready: a deadlock.",
		cmp.Or(strategy.Text("rollingUpdate", "maxUnavailable"), "25%"))
	a.cite(workload, strategy, "The strategy of %s", workload.Short())
	a.advise("Set maxUnavailable to 1: %s", Command(a.Graph, "edit", workload))
}

func isEveryWorker(a *account, nodes []string) bool {
	return len(nodes) > 1 &&
		!slices.ContainsFunc(a.Index.Nodes, func(n *index.Node) bool { return n.IsMaster() == slices.Contains(nodes, n.Name) })
}

// sayShortage says whether the nodes never had a resource, or who has it now.
func sayShortage(a *account, nodes []string, name string) {
	offers := func(node string) bool {
		amount := kube.Quantity(a.Value(index.RefTo("Node", "", node)).Get("status", "allocatable", name))
		return !amount.IsZero()
	}
	if slices.ContainsFunc(nodes, offers) {
		sayConsumers(a, nodes, name)
		return
	}
	a.because("it requests %s, and no node that it may use offers any", name)
	a.say("A node offers such a resource only once a device plugin or its configuration provides it.")
}

func sayAutoscaler(a *account, pod *index.Pod) {
	for _, e := range slices.Backward(a.Index.EntriesOf(pod.Ref)) {
		if e.Reason == "NotTriggerScaleUp" {
			a.say("The autoscaler adds no node for it: %s.", errtext.Whole(e.Message))
			a.citeEntry(e, "The autoscaler says")
			return
		}
	}
}

// schedulersCount is the scheduler's message, less its counts of nodes that are there and its talk of preemption.
func schedulersCount(message string) string {
	message, _, _ = strings.Cut(message, " preemption:")
	if _, reasons, ok := strings.Cut(message, " available: "); ok {
		message = reasons
	}
	return prose.Clip(strings.TrimRight(message, ". "), 260)
}

// schedulerWords are what the scheduler says when a constraint rules a node out.
var schedulerWords = map[graph.Constraint][]string{
	graph.NodeSelector: {"selector"},
	graph.NodeAffinity: {"selector",
		"affinity"},
	graph.Taint:          {"taint"},
	graph.VolumeAffinity: {"volume"},
	graph.PodAntiAffinity: {
		"anti-affinity",
	},
	graph.PodAffinity:   {"affinity"},
	graph.HostPort:      {"ports"},
	graph.Resources:     {"Insufficient"},
	graph.Cordon:        {"unschedulable"},
	graph.NodeCondition: {"taint"},
}

// nearestPlacements returns the nodes that the fewest and the lightest constraints rule out, all by the same one.
func nearestPlacements(a *account, pod *index.Pod) (nearest []graph.Placement) {
	if strings.Contains(a.health.Message, "PersistentVolumeClaims") {
		return nil
	}
	best := -1
	for _, placement := range graph.Place(a.Graph, pod) {
		if cost := placementCost(a, placement); best < 0 || cost < best {
			best, nearest = cost, []graph.Placement{placement}
		} else if cost == best && (cost == 0 || placement.Exclusions[0].What == nearest[0].Exclusions[0].What) {
			nearest = append(nearest, placement)
		}
	}
	if len(nearest) > 0 && len(nearest[0].Exclusions) > 0 {
		// Where the scheduler saw it otherwise, the archive does not hold what it saw.
		stated := func(word string) bool { return strings.Contains(a.health.Message, word) }
		if !slices.ContainsFunc(schedulerWords[nearest[0].Exclusions[0].Constraint], stated) {
			return nil
		}
	}
	return nearest
}

// placementCost is how far a node is from taking a pod. A master's own taint sets it further off than anything else.
func placementCost(a *account, placement graph.Placement) (cost int) {
	for _, e := range placement.Exclusions {
		switch {
		case e.Constraint == graph.Taint && placement.Node.IsMaster() &&
			strings.HasPrefix(e.What, "node-role.kubernetes.io/"):
			cost += 100
			if selector := a.Value(a.object).Get("spec", "nodeSelector"); selector.Get(strings.Split(e.What, ":")[0]) != nil {
				cost -= 90
			}
		case e.Constraint <= graph.NodeAffinity:
			cost += 40
		default:
			cost += 20 - int(e.Constraint)
		}
	}
	return cost
}

// explainByCount is for a decision that cannot be worked out again, as the archive lacks the nodes or their other pods.
func explainByCount(a *account, pod *index.Pod) {
	spec := a.Value(pod.Ref).Get("spec")
	for name, amount := range kube.Requests(spec) {
		if strings.Contains(a.health.Message, "Insufficient "+name) {
			a.say("It requests %s of %s.", kube.QuantityText(name, amount), name)
		}
	}
	slices.Sort(a.Sentences)
	if strings.Contains(a.health.Message, "Too many pods") {
		var full []string
		for _, node := range a.Index.Nodes {
			if !node.IsMaster() {
				full = append(full, node.Name)
			}
		}
		if len(full) > 0 {
			a.say("The workers have reached their limit of pods, maxPods, which is %s.",
				a.Value(index.RefTo("Node", "", full[0])).Text("status", "allocatable", "pods"))
			sayConsumers(a, full, "pods")
		}
	}
	if len(a.Sentences) > 0 {
		sayDefaultedResources(a, pod)
	}
	for _, spread := range spec.Each("topologySpreadConstraints") {
		if spread.Text("whenUnsatisfiable") == "DoNotSchedule" && strings.Contains(a.health.Message, "topology spread") {
			key := spread.Text("topologyKey")
			a.because("its topology spread constraint on %s, with maxSkew %s, cannot be met", key, spread.Text("maxSkew"))
			a.cite(pod.Ref, spread, "The constraint")
			sayLabelValues(a, key)
		}
	}
	saySelector(a, pod)
	if strings.Contains(a.health.Message, "persistent volumes to bind") {
		a.say("No free volume of its claim's class is on a node that it may use.")
	}
}

func saySelector(a *account, pod *index.Pod) {
	selector := a.Value(pod.Ref).Get("spec", "nodeSelector")
	if len(selector.Each()) > 1 || len(selector.Each()) == 1 && selector.Get("kubernetes.io/os") == nil {
		a.say("Its node selector is %s.", pairs(selector))
	}
}

// sayLabelValues lists the values that a label has on the nodes.
func sayLabelValues(a *account, key string) {
	var values []string
	for _, node := range a.Index.Nodes {
		if label := graph.LabelsOf(a.Graph, node.Ref).Get(key); label != nil && !slices.Contains(values, label.Text()) {
			values = append(values, label.Text())
		}
	}
	switch {
	case len(a.Index.Nodes) == 0:
	case len(values) == 0:
		a.say("No node has the label %s.", key)
	case values[0] == "":
		a.say("The nodes that have the label %s have it with an empty value.", key)
	default:
		a.say("On the nodes, %s is %s.", key, prose.List(values))
	}
}

// explainSelector finds who wrote the pair of a node selector that cannot be met: the workload, its namespace or the
// cluster.
func explainSelector(a *account, pod *index.Pod) {
	selector := a.Value(pod.Ref).Get("spec", "nodeSelector")
	namespace := index.RefTo("Namespace", "", pod.Namespace)
	source, field := namespace, a.Value(namespace).Get("metadata", "annotations", "openshift.io/node-selector")
	where := "the annotation openshift.io/node-selector of namespace " + pod.Namespace
	if field == nil {
		source = graph.Setting("Scheduler")
		field, where = a.Value(source).Get("spec", "defaultNodeSelector"), "the Scheduler's defaultNodeSelector"
	}
	var added, own []string
	for _, pair := range selector.Each() {
		written := pair.Key() + "=" + pair.Text()
		if slices.Contains(strings.Split(strings.ReplaceAll(field.Text(), " ", ""), ","), written) {
			added = append(added, written)
		} else if pair.Key() != "kubernetes.io/os" {
			own = append(own, written)
		}
	}
	unmet := graph.Place(a.Graph, pod)[0].Exclusions
	absent := slices.IndexFunc(selector.Each(), func(pair *index.Value) bool {
		return !slices.ContainsFunc(a.Index.Nodes, func(n *index.Node) bool {
			label := graph.LabelsOf(a.Graph, n.Ref).Get(pair.Key())
			return label != nil && label.Text() == pair.Text()
		})
	})
	if absent >= 0 {
		sayLabelValues(a, selector.Each()[absent].Key())
	}
	ownIsAbsent := absent >= 0 && slices.Contains(own, selector.Each()[absent].Key()+"="+selector.Each()[absent].Text())
	if len(added) == 0 || ownIsAbsent || len(unmet) == 0 {
		a.because("no node that it may use has the labels of its node selector, %s",
			strings.Join(slices.Concat(own, added), ", "))
		a.advise("Correct the selector where it is set, or label a node: oc get nodes --show-labels")
		return
	}
	a.Culprit = source
	a.because("%s adds the selector %s, which no node that it may use has", where, strings.Join(added, ", "))
	if len(own) > 0 {
		a.say("The pod itself asks for %s, and no node has both.", strings.Join(own, ", "))
	}
	a.cite(source, field, "What is added to every pod's node selector, in %s", source.Short())
	a.advise("Exempt the namespace, then delete the pod: %s",
		shell.Command("oc annotate --overwrite namespace %s openshift.io/node-selector=", pod.Namespace))
}

// explainUnseen is for a pod without a node and without a word from any scheduler.
func explainUnseen(a *account, pod *index.Pod) {
	field := a.Value(pod.Ref).Get("spec", "schedulerName")
	name := cmp.Or(field.Text(), "default-scheduler")
	a.cite(pod.Ref, field, "The scheduler that it asks for")
	a.Confidence = graph.Likely
	if name == "default-scheduler" {
		a.because("the default scheduler is not at work")
		a.advise("See whether it runs, and holds its lease: oc get pods,leases -n openshift-kube-scheduler")
		return
	}
	a.Cause = fmt.Sprintf("its schedulerName is %s, and no scheduler of that name is at work", name)
	a.say("The default scheduler leaves such a pod alone, so it has no events.")
	a.advise("Start that scheduler, or take schedulerName out: %s",
		Command(a.Graph, "edit", graph.WorkloadOf(a.Graph, pod.Ref)))
}
