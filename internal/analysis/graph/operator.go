package graph

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/base/match"
)

// failingConditions returns those by which an operator says that it is unavailable or degraded.
func failingConditions(operator *index.Operator) (failing []*index.Condition) {
	if operator.Conditions.Get("Disabled").Is(index.True) {
		return nil
	}
	if c := operator.Conditions.Get("Available"); c.Is(index.False) {
		failing = append(failing, c)
	}
	if c := operator.Degraded(); c.Is(index.True) {
		failing = append(failing, c)
	}
	return failing
}

func operatorHealth(g *Graph, o *index.Object) Health {
	operator := g.Index.Operator(o.Name)
	if operator == nil {
		return Health{}
	}
	if failing := failingConditions(operator); len(failing) > 0 {
		h := fromCondition(failing[0], Degraded)
		if failing[0].Type == "Available" {
			h.Problem = Unavailable
		}
		h.Since = min(h.Since, failing[len(failing)-1].Since)
		h.Earliest = h.Since.Add(-Slack) // operators wait a while before they say so
		if h.Since == 0 {
			h.Earliest = 0
		}
		return g.clock.await(h)
	}
	if c := operator.Conditions.Get("Progressing"); c.Is(index.True) {
		h := fromCondition(c, InProgress)
		h.State = Progressing
		// A rollout's message may tell of failures that it gets over, but its reason does not.
		isError := strings.Contains(c.Reason, "Error") || strings.Contains(c.Reason, "Fail")
		if errtext.TellsOfFailure(c.Message) && (isError || g.clock.lasted(c.Since, updatePatience)) {
			h.Problem = OperatorStuck
			return g.clock.await(h)
		}
		if !g.clock.updating && g.clock.installed && c.Since != 0 && g.clock.lasted(c.Since, 2*time.Hour) &&
			!g.Index.InInstall(c.Since) {
			h.Problem = OperatorStuck
			return g.clock.await(h)
		}
		return h
	}
	return Health{State: Healthy}
}

// What the platform is built like, where no object says so.
var (
	// onEveryNode are the operators that run a DaemonSet.
	onEveryNode = []string{"dns", "network", "machine-config", "monitoring", "node-tuning", "image-registry", "storage"}
	// onEveryMaster are those that run an instance on each master.
	onEveryMaster = []string{
		"etcd",
		"kube-apiserver",
		"kube-controller-manager",
		"kube-scheduler",
		"openshift-apiserver",
		"authentication",
		"control-plane-machine-set",
	}
	// calls lists the operators whose services an operator calls.
	calls = map[string][]string{
		"kube-apiserver":                           {"etcd"},
		"openshift-apiserver":                      {"etcd", "kube-apiserver", "network"},
		"operator-lifecycle-manager-packageserver": {"etcd", "kube-apiserver", "network"},
		"authentication":                           {"etcd", "kube-apiserver", "openshift-apiserver", "network"},
		"console":                                  {"etcd", "authentication", "openshift-apiserver"},
	}
)

func operatorNeeds(n *needList) {
	name, ailing := n.from.Name, n.Health(n.from).State >= Progressing
	for _, related := range n.value.Each("status", "relatedObjects") {
		kind := n.Index.Kind(strings.TrimSuffix(related.Text("resource")+"."+related.Text("group"), "."))
		if kind == nil || kind.Name == "Namespace" || kind.Name == "Node" {
			continue
		}
		r := kind.Ref(related.Text("namespace"), related.Text("name"))
		if n.Object(r) == nil || kind.Name == "CustomResourceDefinition" || strings.HasPrefix(kind.Group, "rbac.") {
			continue
		}
		shared := n.Index.OperatorOf(r) != name
		n.add(r, "depends on", related).Irrelevant = shared || n.Health(r).Latent
	}
	for _, r := range partsOf(n.Graph, name) {
		n.infer(r, "answers for", Likely).Irrelevant = n.Health(r).Latent && r.Kind != "MachineConfigPool"
	}
	if !ailing {
		return
	}
	missedSettingNeeds(n)
	for _, machine := range n.all(machineGroup, "Machine") {
		if owner := n.Object(machine).Owner; name == "control-plane-machine-set" && owner != nil && owner.Kind == "ControlPlaneMachineSet" {
			n.infer(machine, "answers for", Certain)
		}
	}
	if n.Health(n.from).Problem != NoProblem && !hasPods(n.Graph, name) || name == "control-plane-machine-set" {
		uncollectedPodNeeds(n, name)
	}
	for _, said := range n.Errors(n.from) {
		if errtext.CallIn(said.Text).Fault.Unreached() {
			for _, callee := range calls[name] {
				n.infer(operatorRef(callee), "gets no answer, and calls on", Likely).Origin = said.Origin
			}
		}
	}
}

// partsOf returns what an operator answers for and could be failed by: its topmost workloads, its pools, and whatever
// else of it has failed.
func partsOf(g *Graph, operator string) []index.Ref {
	if g.byOperator == nil {
		g.byOperator = map[string][]index.Ref{}
		parts := slices.Concat(g.all("apps", "Deployment"), g.all("apps", "StatefulSet"), g.all("apps", "DaemonSet"),
			g.all(machineConfigGroup, "MachineConfigPool"))
		listed := map[index.Ref]bool{}
		for _, r := range slices.Concat(parts, g.Failed(), ailingPods(g)) {
			r = WorkloadOf(g, r)
			if listed[r] || r.Kind == "ClusterOperator" || r.Kind == "Node" || isReachedOtherwise(g, r) {
				continue
			}
			listed[r] = true
			name := g.Index.OperatorOf(r)
			g.byOperator[name] = append(g.byOperator[name], r)
		}
	}
	return g.byOperator[operator]
}

func ailingPods(g *Graph) (refs []index.Ref) {
	for _, pod := range g.names().failingPods {
		refs = append(refs, pod.Ref)
	}
	return refs
}

// isReachedOtherwise reports whether r lies below a workload, through which the path to it should lead.
func isReachedOtherwise(g *Graph, r index.Ref) bool {
	if r.Kind == "PersistentVolumeClaim" && g.Index.OperatorOf(r) != "" {
		return len(UsersOf(g, r)) > 0
	}
	return r.Kind == "Pod" && g.Index.Pod(r) == nil && isAdopted(g, r)
}

// isAdopted reports whether a pod that only an alert tells of has been given to a workload.
func isAdopted(g *Graph, pod index.Ref) bool {
	for name := series(pod.Name); name != ""; name = series(name) {
		for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet", "Job"} {
			if slices.Contains(g.owned[index.RefTo(kind, pod.Namespace, name)], pod) {
				return true
			}
		}
	}
	return false
}

func hasPods(g *Graph, operator string) bool {
	return slices.ContainsFunc(g.Index.Pods, func(pod *index.Pod) bool {
		return !strings.Contains(pod.Name, "operator") && g.Index.OperatorOf(pod.Ref) == operator
	})
}

// uncollectedPodNeeds stands in for an operator's pods where they are not in the archive.
func uncollectedPodNeeds(n *needList, operator string) {
	var said strings.Builder
	for _, note := range n.Errors(n.from) {
		said.WriteString(strings.ToLower(note.Text))
	}
	lacksInstances := slices.ContainsFunc([]string{"daemonset", "instances", "replica", "node", "pod"},
		func(word string) bool {
			return strings.Contains(said.String(), word)
		})
	for _, name := range mastersReportedDown(n.Graph) {
		if lacksInstances && slices.Contains(onEveryMaster, operator) && n.Index.Node(name) == nil {
			n.infer(nodeRef(name), "runs an instance on", Likely)
		}
	}
	for _, node := range n.Index.Nodes {
		down := n.Health(node.Ref).State >= Progressing
		switch {
		case !lacksInstances:
		case slices.Contains(onEveryMaster, operator) && node.IsMaster() && (down || node.Cordoned):
			n.infer(node.Ref, "runs an instance on", Likely)
		case slices.Contains(onEveryNode, operator) && down && strings.Contains(said.String(), "daemonset"):
			n.infer(node.Ref, "runs a pod on", Likely)
		}
	}
}

var reportedDown = match.MustCompile(`node "([^"]+)" not ready`)

// mastersReportedDown returns those that the operators of the static pods say are not ready.
func mastersReportedDown(g *Graph) (names []string) {
	for _, operator := range g.Index.Operators {
		for _, c := range failingConditions(operator) {
			for _, found := range reportedDown.FindAllStringSubmatch(c.Message, -1) {
				names = append(names, found[1])
			}
		}
	}
	return names
}

func ingressControllerNeeds(n *needList) {
	const namespace = "openshift-ingress"
	for _, kind := range []string{"Deployment", "Service"} {
		if r := index.RefTo(kind, namespace, "router-"+n.from.Name); n.Object(r) != nil {
			n.infer(r, "runs", Certain)
		}
	}
	certificate := n.value.Get("spec", "defaultCertificate", "name")
	n.add(index.RefTo("Secret", namespace, certificate.Text()), "serves the certificate in", certificate)
}

// secretNeeds adds the operator pod that rotates a certificate.
func secretNeeds(n *needList) {
	managed := func(c *index.Certificate) bool { return c.Ref == n.from && c.Managed }
	if !slices.ContainsFunc(n.Index.Certificates, managed) {
		return
	}
	rotator := cmp.Or(n.Index.OperatorOf(n.from), "kube-apiserver")
	// One that crashes in a loop may be running at the moment of the gather.
	for _, pod := range n.names().operatorPods[rotator] {
		n.infer(pod.Ref, "is rotated by", Likely)
	}
}
