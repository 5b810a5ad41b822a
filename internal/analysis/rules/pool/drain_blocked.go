package pool

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// DrainBlocked is the rule drain-blocked.
var DrainBlocked = &diagnose.Rule{
	ID:      "drain-blocked",
	Summary: "A node cannot be drained for its update",
	LooksFor: "Nodes that gave up draining, or an updating node from which one pod has refused to go for 10 minutes. " +
		"Without the logs, a node draining for 30 minutes that has a pod under an exhausted budget. It names the pod, " +
		"and the PodDisruptionBudget or webhook that holds it, where the archive has them.",
	Ignores: []string{
		"Retries of an eviction for under 10 minutes.",
		"Retries that ended over 20 minutes before the gather.",
		"Fewer than 5 retries for a guard pod.",
		"Refusals on a node that is no longer draining.",
		"Without the logs, a drain in its first 30 minutes.",
		"Pods still listed on a node whose drain is recorded as done.",
		"A budget that allows a disruption, or that does not select the pod.",
	},
	Reads:  []string{facts.MCONamespace},
	Role:   diagnose.Role{Breaks: diagnose.Kinds("MachineConfigPool"), Follows: diagnose.Kinds("PodDisruptionBudget")},
	Blames: diagnose.Blame("PodDisruptionBudget", "minAvailable|maxUnavailable", 1, "it allows no disruption"),
	Run:    findBlockedDrains,
}

var (
	refusedPod = match.MustCompile(
		`error when (?:evicting|waiting for) pods?[/ ]\\*"([^"\\]+)\\*"(?: (?:-n|in namespace) \\*"([^"\\]+))?`,
	)
	// evictionAnswer leaves out timeouts, which are the drain's own.
	evictionAnswer = match.MustCompile(
		`(?i)cannot evict pod as [^.]*|admission webhook \S+ denied[^\]]*|failed calling webhook[^\]]*|this pod has more than one[^.]*`,
	)
	drainedNode = match.MustCompile(`\] node (\S+): `)
)

// mostDescribed is how many pods get a sentence and a next step. All are subjects.
const mostDescribed = 4

// A refusal is one pod that would not leave its node.
type refusal struct {
	pod         index.Ref
	node        string
	first, last index.Line
	count       int
	byBudget    bool   // some line blames a disruption budget
	answer      string // the API server's last other refusal, such as a webhook's
}

func findBlockedDrains(p *diagnose.Pass) {
	failures := failuresOf(p, drainFailure)
	f := fromFailures(p, failures)
	draining := f.Names("Node")
	for _, n := range p.Nodes {
		beingDrained := n.Draining || n.Cordoned && n.IsUpdating() && !facts.IsDown(n)
		if beingDrained && !f.IsAbout(n.Ref) {
			draining = append(draining, n.Name)
		}
	}
	if len(draining) == 0 && len(p.Nodes) > 0 {
		return
	}
	gaveUp := f.Evidence
	f.Evidence = nil
	refusals := findRefusals(p, draining, f.Names("Node"))
	var blockers []string
	for i, r := range refusals {
		f.About(facts.NodeRef(r.node), r.pod)
		for _, pool := range p.PoolsOf(facts.NodeRef(r.node)) {
			f.About(facts.PoolRef(pool))
		}
		f.During(r.first.Time, 0)
		f.CiteLine(r.first, "%s has refused to go %s since %s", r.pod.Short(), prose.Count(r.count, "time"), r.first.Time)
		if i < mostDescribed {
			blockers = append(blockers, describeRefusal(p, f, r))
			continue
		}
		brief := &diagnose.Finding{}
		blockers = append(blockers, describeRefusal(p, brief, r))
		f.About(brief.Subjects...)
	}
	if len(refusals) == 0 {
		blockers = inferBlockers(p, f, draining)
	}
	if len(failures)+len(blockers) == 0 {
		return
	}
	if more := len(blockers) - mostDescribed; more > 0 {
		f.Explain("%s held too.", prose.Count(more, "more pod")+prose.Pick(more, " is", " are"))
	}
	f.Next = collect.AppendNew(nil, f.Next...)
	for _, e := range gaveUp {
		f.Add(e)
	}
	nodes := f.Names("Node")
	if len(nodes) == 0 {
		nodes = draining
	}
	f.Title = "A node cannot be drained"
	if len(nodes) > 0 {
		f.Title = prose.Capitalized(prose.Subject(nodes, "node", "cannot be drained", "cannot be drained"))
	}
	f.Facts = diagnose.Facts{
		"nodes":   append([]string{}, nodes...),
		"pods":    append([]string{}, f.Names("Pod")...),
		"budgets": append([]string{}, f.Names("PodDisruptionBudget")...),
	}
	if len(failures) > 0 || p.Lasted(f.Time, time.Hour) {
		f.Severity = diagnose.Critical
	}
	if len(blockers) == 0 {
		f.Explain(
			"The drain of %s gave up, and the pool cannot update past %s. The archive does not show which pods stay; a "+
				"PodDisruptionBudget is the usual reason.",
			prose.List(nodes),
			prose.Pick(len(nodes), "it", "them"),
		)
		citeExhaustedBudgets(p, f)
		f.Advise("Find the pods: %s", evictionLogCommand)
		f.Advise("Look for budgets that allow no disruption: oc get pdb -A")
	} else {
		f.Title += ": " + prose.List(blockers) + facts.InNamespaces(f)
	}
	switch {
	case len(f.Names("PodDisruptionBudget")) > 0: // the rule blames the budget
	case len(refusals) > 0:
		f.Suspect(refusals[0].pod, "", 0.7, "it does not leave the node")
	case len(nodes) > 0:
		f.Suspect(facts.NodeRef(nodes[0]), "", 0.7, "some of its pods do not leave it")
	}
	if len(f.Names("PodDisruptionBudget")) > 0 || slices.ContainsFunc(refusals, func(r *refusal) bool { return r.byBudget }) {
		f.Advise("Ask the workload's owner to add a healthy replica or relax the budget. " +
			"Deleting the pod by force would take away the availability that the budget protects.")
	}
	facts.BlameFirst(f, "PodDisruptionBudget", "Pod")
	p.Report(f)
}

// findRefusals returns the pods that have been refusing eviction for a while, and still were at the gather.
// On a node that has already given up, the log need not reach far back.
func findRefusals(p *diagnose.Pass, draining, gaveUp []string) (refusals []*refusal) {
	const pause = 20 * time.Minute // the controller backs off between rounds
	latest := map[index.Ref]*refusal{}
	for line := range p.Lines(0, facts.InNamespace(facts.MCONamespace), "error when evicting",
		"error when waiting for pod") {
		for _, m := range refusedPod.FindAllStringSubmatch(line.Payload, -1) {
			pod := podNamed(p, m[2], m[1])
			r := latest[pod]
			if r == nil || line.Time.Sub(r.last.Time) > pause {
				r = &refusal{pod: pod, first: line}
				latest[pod], refusals = r, append(refusals, r)
			}
			if answer := evictionAnswer.FindString(line.Payload); message.HasAny(answer, "disruption budget") {
				r.byBudget = true
			} else if answer != "" {
				r.answer = answer
			}
			r.last, r.count, r.node = line, r.count+1, cmp.Or(r.node, message.Capture(drainedNode, line.Payload))
		}
	}
	return slices.DeleteFunc(refusals, func(r *refusal) bool {
		if pod := p.Pod(r.pod); pod != nil {
			r.node = pod.Node
		} else if r.node == "" && message.HasAny(r.first.Log.Object.Name, "daemon") {
			r.node = r.first.Node
		}
		if r.node == "" && len(draining) == 1 {
			r.node = draining[0]
		}
		const fewRetries = 5
		guard := strings.Contains(r.pod.Name, "-guard-") // each master's update makes these wait for a moment
		brief := r.last.Time.Sub(r.first.Time) < 10*time.Minute || guard && r.count < fewRetries
		elsewhere := r.node != "" && len(p.Nodes) > 0 && !slices.Contains(draining, r.node)
		return p.Lasted(r.last.Time, pause) || brief && !slices.Contains(gaveUp, r.node) || elsewhere
	})
}

// podNamed fills in the namespace that older messages leave out.
func podNamed(p *diagnose.Pass, namespace, name string) index.Ref {
	return index.RefTo("Pod", cmp.Or(namespace, podNamespaces(p)[name]), name)
}

var podNamespaces = diagnose.Shared(func(p *diagnose.Pass) map[string]string {
	namespaces := map[string]string{}
	for _, pod := range p.Pods {
		namespaces[pod.Name] = pod.Namespace
	}
	return namespaces
})

func describeRefusal(p *diagnose.Pass, f *diagnose.Finding, r *refusal) string {
	where := cmp.Or(r.node, "A draining node")
	if !r.byBudget && r.answer != "" {
		f.Explain("%s has been held by %s since %s, as its eviction is refused: %s.", where, r.pod, r.first.Time,
			strings.TrimSuffix(errtext.Deciding(r.answer), "."))
		f.Advise("See what guards it: %s",
			shell.Command("oc describe %s; oc get pdb -n %s; oc get validatingwebhookconfigurations", r.pod, cmp.Or(r.pod.Namespace, "NAMESPACE")))
		return "the eviction of " + r.pod.Short() + " is refused"
	}
	if !r.byBudget {
		f.Explain("%s has been held by %s since %s: the pod does not terminate.", where, r.pod, r.first.Time)
		f.Advise("See what keeps it, such as a finalizer or a volume: %s", shell.Command("oc describe %s", r.pod))
		return r.pod.Short() + " does not terminate"
	}
	if budgets := budgetsGuarding(p, r.pod); len(budgets) > 0 {
		budget := budgets[0]
		numbers := citeBudget(p, f, budget)
		f.Explain("%s has been blocked since %s by %s, under budget %s, which allows 0 disruptions (%s).", where,
			r.first.Time, r.pod, budget.Name, numbers)
		if len(budgets) > 1 {
			f.Confidence = graph.Likely
			f.Explain("Budget %s could also be the one.", budgets[1].Name)
		}
		f.Advise("See the budget: %s", shell.Command("oc describe %s", budget.Ref))
		return r.pod.Short() + " is held by " + budget.Short()
	}
	f.Explain("%s has been blocked since %s by %s, under a disruption budget that is not in the archive.", where,
		r.first.Time, r.pod)
	f.Advise("Collect the budget: %s", shell.Command("oc get pdb -o yaml -n %s", cmp.Or(r.pod.Namespace, "NAMESPACE")))
	return r.pod.Short() + " is held by a disruption budget"
}
