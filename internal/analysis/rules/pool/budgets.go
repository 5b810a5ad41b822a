package pool

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

// budgetsGuarding returns the exhausted budgets that may cover a pod. Users' pods
// are not collected, so without its labels a budget whose name or selector is in the pod's name wins.
func budgetsGuarding(p *diagnose.Pass, pod index.Ref) []*index.Object {
	labels := p.Decode(p.Object(pod)).Get("metadata", "labels")
	var possible, named []*index.Object
	for _, budget := range p.Objects("PodDisruptionBudget") {
		v := p.Decode(budget)
		selector := v.Each("spec", "selector", "matchLabels")
		excludes := v.Get("spec", "selector") == nil && v.Get("spec") != nil || labels != nil && !kube.Selects(v.Get("spec", "selector"), labels)
		if pod.Namespace != "" && budget.Namespace != pod.Namespace || v.Int("status", "disruptionsAllowed") > 0 ||
			v.Text("status", "expectedPods") == "0" || excludes {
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

// citeExhaustedBudgets names the suspects where nothing shows which pods stay.
func citeExhaustedBudgets(p *diagnose.Pass, f *diagnose.Finding) {
	var names []string
	for _, budget := range p.Objects("PodDisruptionBudget") {
		status := p.Decode(budget).Get("status")
		if status.Text("disruptionsAllowed") == "0" && status.Int("expectedPods") > 0 {
			names = append(names, budget.Namespace+"/"+budget.Name)
			f.CiteField(budget, status.Get("disruptionsAllowed"), "%s allows this many disruptions", budget.Ref)
		}
	}
	if len(names) > 0 {
		f.Explain("Of those collected, %s %s no disruption.", prose.List(names), prose.Pick(len(names), "allows", "allow"))
	}
}

// citeBudget adds a budget to f, and returns its numbers in words.
func citeBudget(p *diagnose.Pass, f *diagnose.Finding, budget *index.Object) string {
	v := p.Decode(budget)
	status := v.Get("status")
	f.About(budget.Ref)
	numbers := fmt.Sprintf("%d healthy of %d expected, %d required", status.Int("currentHealthy"),
		status.Int("expectedPods"), status.Int("desiredHealthy"))
	for _, key := range []string{"minAvailable", "maxUnavailable"} {
		if value := v.Text("spec", key); value != "" {
			numbers = key + " " + value + "; " + numbers
		}
	}
	f.CiteField(budget, status.Get("disruptionsAllowed"), "%s (%s) allows this many disruptions", budget.Short(), numbers)
	return numbers
}

// inferBlockers reasons from pods and budgets, where no log says what holds a drain up.
func inferBlockers(p *diagnose.Pass, f *diagnose.Finding, draining []string) (blockers []string) {
	for _, pod := range p.Pods {
		node := p.Node(pod.Node)
		if node == nil || !slices.Contains(draining, pod.Node) || pod.Phase != "Running" ||
			pod.Owner != nil && pod.Owner.Kind == "DaemonSet" || drainIsDone(p, node) {
			continue
		}
		budgets := slices.DeleteFunc(budgetsGuarding(p, pod.Ref), func(budget *index.Object) bool {
			return p.Decode(budget).Get("spec", "selector") == nil ||
				p.Decode(pod.Object).Get("metadata", "labels") == nil
		})
		if len(budgets) == 0 {
			continue
		}
		since := drainingSince(p, node)
		if !f.IsAbout(node.Ref) && (since == 0 || !p.Lasted(since, 30*time.Minute)) {
			continue
		}
		f.Confidence = graph.Likely
		f.About(node.Ref, pod.Ref, facts.PoolRef(node.Pool))
		f.During(since, 0)
		numbers := citeBudget(p, f, budgets[0])
		if len(blockers) < mostDescribed {
			f.Explain("%s has been draining%s and still has %s, under budget %s, which allows 0 disruptions (%s).", node.Name,
				p.Since(since), pod.Ref, budgets[0].Name, numbers)
		}
		f.CiteField(pod.Object, p.Decode(pod.Object).Get("spec", "nodeName"), "%s is still on", pod.Short())
		blockers = append(blockers, pod.Short()+" is held by "+budgets[0].Short())
	}
	if len(blockers) > 0 {
		f.Advise("The archive lacks the log lines that would confirm it: %s", evictionLogCommand)
	}
	return blockers
}

// drainIsDone reports whether the controller has recorded the drain that the node asked for as finished.
func drainIsDone(p *diagnose.Pass, n *index.Node) bool {
	asked := p.Decode(n.Object).Text("metadata", "annotations", "machineconfiguration.openshift.io/desiredDrain")
	return strings.HasPrefix(asked, "drain") && !n.Draining
}

const evictionLogCommand = "oc logs -n " + facts.MCONamespace +
	" -c machine-config-controller deploy/machine-config-controller | grep 'error when'"

// drainingSince returns when the node was cordoned, or 0.
func drainingSince(p *diagnose.Pass, n *index.Node) (since index.Time) {
	for _, e := range facts.StepsOf(p, n) {
		switch e.Reason {
		case "Drain":
			since = e.Time
		case "Done":
			since = 0
		}
	}
	for _, taint := range p.Decode(n.Object).Each("spec", "taints") {
		if taint.Text("key") == "node.kubernetes.io/unschedulable" {
			since = cmp.Or(since, index.ParseTime(taint.Text("timeAdded")))
		}
	}
	return since
}
