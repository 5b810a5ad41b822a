package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"inquest/index"
)

// budgetsGuarding returns the exhausted budgets that may cover a pod. Users' pods
// are not collected, so without its labels a budget whose name or selector is in the pod's name wins.
func (p *pass) budgetsGuarding(pod index.Ref) []*index.Object {
	labels := p.decode(p.Object(pod)).Get("metadata", "labels")
	var possible, named []*index.Object
	for _, budget := range p.present("PodDisruptionBudget") {
		v := p.decode(budget)
		selector := v.Each("spec", "selector", "matchLabels")
		excludes := func(want *index.Value) bool { return labels != nil && labels.Text(want.Key()) != want.Text() }
		if pod.Namespace != "" && budget.Namespace != pod.Namespace || v.Int("status", "disruptionsAllowed") > 0 ||
			v.Text("status", "expectedPods") == "0" || slices.ContainsFunc(selector, excludes) {
			continue
		}
		if pod.Namespace != "" {
			possible = append(possible, budget)
		}
		if strings.HasPrefix(pod.Name, strings.TrimSuffix(budget.Name, "-pdb")) ||
			slices.ContainsFunc(selector, func(want *index.Value) bool { return strings.HasPrefix(pod.Name, want.Text()+"-") }) {
			named = append(named, budget)
		}
	}
	if len(named) > 0 {
		return named
	}
	return possible
}

// citeBudget adds a budget to f, and returns its numbers in words.
func (p *pass) citeBudget(f *Finding, budget *index.Object) string {
	v := p.decode(budget)
	status := v.Get("status")
	f.about(budget.Ref)
	numbers := fmt.Sprintf("%d healthy of %d expected, %d required", status.Int("currentHealthy"), status.Int("expectedPods"), status.Int("desiredHealthy"))
	for _, key := range []string{"minAvailable", "maxUnavailable"} {
		if value := v.Text("spec", key); value != "" {
			numbers = key + " " + value + "; " + numbers
		}
	}
	f.citeField(budget, status.Get("disruptionsAllowed"), "%s (%s) allows this many disruptions", budget.Short(), numbers)
	return numbers
}

// inferBlockers reasons from pods and budgets, where no log says what holds a drain up.
func (p *pass) inferBlockers(f *Finding, draining []string) (blockers []string) {
	for _, pod := range p.Pods {
		node := p.Node(pod.Node)
		if node == nil || !slices.Contains(draining, pod.Node) || pod.Phase != "Running" || pod.Owner != nil && pod.Owner.Kind == "DaemonSet" {
			continue
		}
		budgets := slices.DeleteFunc(p.budgetsGuarding(pod.Ref), func(budget *index.Object) bool {
			return p.decode(budget).Get("spec", "selector", "matchLabels") == nil || p.decode(pod.Object).Get("metadata", "labels") == nil
		})
		if len(budgets) == 0 {
			continue
		}
		since := p.drainingSince(node)
		if !f.listed[node.Ref] && (since == 0 || !p.lasted(since, 30*time.Minute)) {
			continue
		}
		f.Confidence = Likely
		f.about(node.Ref, pod.Ref, poolRef(node.Pool))
		f.during(since, 0)
		f.explain("%s has been draining%s and still has %s, under budget %s, which allows 0 disruptions (%s).",
			node.Name, p.since(since), pod.Ref, budgets[0].Name, p.citeBudget(f, budgets[0]))
		f.citeField(pod.Object, p.decode(pod.Object).Get("spec", "nodeName"), "%s is still on", pod.Short())
		blockers = append(blockers, pod.Short()+" is held by "+budgets[0].Short())
	}
	if len(blockers) > 0 {
		f.advise("The archive lacks the log lines that would confirm it: %s", evictionLogCommand)
	}
	return blockers
}

const evictionLogCommand = "oc logs -n " + mcoNamespace + " -c machine-config-controller deploy/machine-config-controller | grep 'error when'"

// drainingSince returns when the node was cordoned, or 0.
func (p *pass) drainingSince(n *index.Node) (since index.Time) {
	for _, e := range p.stepsOf(n) {
		switch e.Reason {
		case "Drain":
			since = e.Time
		case "Done":
			since = 0
		}
	}
	for _, taint := range p.decode(n.Object).Each("spec", "taints") {
		if taint.Text("key") == "node.kubernetes.io/unschedulable" {
			since = cmp.Or(since, index.ParseTime(taint.Text("timeAdded")))
		}
	}
	return since
}
