package node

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

// NotReady is the rule node-not-ready.
var NotReady = &diagnose.Rule{
	ID:      "node-not-ready",
	Summary: "A node is down",
	LooksFor: "Ready other than True for 15 minutes, or less if operators are degraded over it outside an update. " +
		"Also a master that operators report as not ready and the archive lacks. Nodes that fail alike within hours of " +
		"each other are one finding; those that never came back from an update's reboot point at the new config. It " +
		"is critical for a master, a node that is being updated, or over a third of the cluster or of a pool.",
	Ignores: []string{
		"The first 15 minutes, unless an operator is degraded over the node outside an update.",
		"The first 30 minutes of a node that is rebooting for an update.",
		"A node that was added in the last 30 minutes.",
		"Nodes during the install.",
	},
	Blames: diagnose.Blame("Node", "", 0.6, "it is down"),
	Run:    findDownNodes,
}

var reportedNotReady = match.MustCompile(
	`node(?:\(s\))? "([^"]+)" not ready(?: since (\S+ \S+ \S+) \S+)?(?: because (.*))?`,
)

// A downNode is a node that is not ready, by its own status or by what operators say of it.
type downNode struct {
	name, why string
	since     index.Time
	node      *index.Node // nil where the archive lacks it
}

func (d downNode) updating() bool {
	return d.node != nil && d.node.IsUpdating() && !d.node.Draining && d.node.State != "Degraded"
}

// lostInReboot is false for a kubelet that is back and says why it is not ready.
func (d downNode) lostInReboot() bool {
	return d.updating() && (d.node.Conditions.Get("Ready").Is(index.Unknown) || message.HasAny(d.why, "shutting down"))
}

func findDownNodes(p *diagnose.Pass) {
	if p.Installing() {
		return
	}
	reports := facts.UnhealthyConditions(p, "not ready")
	down := append(downByStatus(p, reports), downByReport(p, reports)...)
	slices.SortStableFunc(down, func(a, b downNode) int { return cmp.Compare(a.since, b.since) })
	severity := severities(p, down)
	for _, alike := range collect.GroupBy(down, downNode.manner) {
		for _, group := range collect.InRuns(alike, unrelatedAfter, downNode.span) {
			f := citeDownNodes(p, group, reports)
			for _, d := range group {
				f.Severity = max(f.Severity, severity[d.name])
			}
			describeDownNodes(p, f, group)
			p.Report(f)
		}
	}
}

func downByStatus(p *diagnose.Pass, reports []facts.UnhealthyCondition) (down []downNode) {
	rolling := p.Rolling()
	for _, n := range p.Nodes {
		if !facts.IsDown(n) || !p.Lasted(n.Created, 30*time.Minute) {
			continue
		}
		ready := n.Conditions.Get("Ready")
		d := downNode{name: n.Name, why: cmp.Or(ready.Message, ready.Reason), since: ready.Since, node: n}
		patience := 15 * time.Minute
		if d.updating() {
			patience = 30 * time.Minute
		}
		// Where the operators that blame it will be reported, so must their cause be.
		blamed := !rolling && slices.ContainsFunc(reports, d.isNamedIn)
		if blamed || p.Lasted(d.since, patience) {
			down = append(down, d)
		}
	}
	return down
}

// downByReport finds the masters that the archive lacks, and that operators report as not ready.
func downByReport(p *diagnose.Pass, reports []facts.UnhealthyCondition) (down []downNode) {
	seen := map[string]bool{}
	for _, c := range reports {
		oneALine := strings.ReplaceAll(c.Message, `, node "`, "\nnode \"")
		for _, m := range reportedNotReady.FindAllStringSubmatch(oneALine, -1) {
			names, since, why := m[1], cmp.Or(index.ParseTime(m[2]), c.Since), m[3]
			for name := range strings.SplitSeq(names, ",") {
				name = strings.TrimSpace(name)
				if p.Node(name) == nil && p.Lasted(since, 15*time.Minute) && !seen[name] {
					seen[name] = true
					down = append(down, downNode{name: name, why: why, since: since})
				}
			}
		}
	}
	return down
}

// severities weighs each node by the harm that is done. The nodes that are down count together, however they failed.
func severities(p *diagnose.Pass, down []downNode) map[string]diagnose.Severity {
	downInPool := map[string]int{}
	for _, d := range down {
		if d.node != nil {
			downInPool[d.node.Pool]++
		}
	}
	severity := map[string]diagnose.Severity{}
	for _, d := range down {
		severity[d.name] = diagnose.Warning
		if d.node == nil || facts.RunsEtcd(d.node) || d.updating() || isLargeShare(len(down), len(p.Nodes)) {
			severity[d.name] = diagnose.Critical
		} else if pool := p.Pool(d.node.Pool); pool != nil && isLargeShare(downInPool[pool.Name], len(pool.Nodes)) {
			severity[d.name] = diagnose.Critical
		}
	}
	return severity
}

// unrelatedAfter is the time between two nodes' failures past which they count as two faults.
const unrelatedAfter = 6 * time.Hour

func (d downNode) manner() string {
	if d.lostInReboot() {
		return ""
	}
	return "because " + index.PatternOf(strings.ReplaceAll(d.why, d.name, ""))
}

func (d downNode) span() (from, to index.Time) { return d.since, d.since }

func (d downNode) isNamedIn(c facts.UnhealthyCondition) bool {
	return errtext.Names(c.Message, d.name)
}

// mostCited leaves room for other evidence where many nodes are down. All of them are subjects.
const mostCited = 8

func citeDownNodes(p *diagnose.Pass, group []downNode, reports []facts.UnhealthyCondition) *diagnose.Finding {
	f := &diagnose.Finding{Text: group[0].why + "\n"}
	for i, d := range group {
		f.About(facts.NodeRef(d.name))
		f.During(d.since, 0)
		if d.node == nil {
			f.Confidence = graph.Likely
		} else if i < mostCited {
			ready := d.node.Conditions.Get("Ready")
			f.CiteCondition(ready, "%s is Ready=%s%s", d.node.Short(), ready.Status, p.Since(d.since))
		}
	}
	for _, c := range reports {
		if slices.ContainsFunc(group, func(d downNode) bool { return d.isNamedIn(c) }) {
			facts.CiteUnhealthy(f, c, "not ready")
		}
	}
	return f
}

func describeDownNodes(p *diagnose.Pass, f *diagnose.Finding, group []downNode) {
	nodes, first := f.Names("Node"), group[0]
	f.Title = prose.Capitalized(prose.Subject(nodes, "node", "has", "have")) + " not been ready" + p.Since(f.Time)
	f.Facts = diagnose.Facts{"nodes": nodes}
	switch {
	case first.lostInReboot():
		explainLostInReboot(p, f, group)
	case message.HasAny(first.why, "stopped posting", "nodestatusunknown"):
		f.Title += ": the kubelet is silent"
		f.Explain("Nothing has been heard from %s since %s, so the status of the pods there is stale.", prose.List(nodes),
			f.Time)
		f.Advise("Check the machine's power, console and network; if it answers, collect: journalctl -b -u kubelet -u crio")
	case first.why == "":
		f.Advise("Check the machine, and read its log if it answers: %s", shell.Command("oc adm node-logs %s -u kubelet -u crio", nodes[0]))
		f.Explain("Nothing says why.")
	default:
		f.Title = prose.WithCause(f.Title, errtext.Deciding(first.why))
		f.Explain("The kubelet runs, and says why it is not ready.")
		if first.updating() {
			f.Explain("It is moving to %s, so suspect the new config or OS.", first.node.DesiredConfig)
		}
		if message.HasAny(first.why, "cni", "networkplugin") {
			f.Advise("Its network plugin is not up: %s",
				shell.Command("oc get pods -A --field-selector spec.nodeName=%s | grep -E 'ovnkube|sdn|multus'", nodes[0]))
		}
		f.Advise("Read its log: %s", shell.Command("oc adm node-logs %s -u kubelet -u crio", nodes[0]))
	}
	if len(nodes) > 2 && first.node != nil {
		f.Explain("That is %d of the cluster's %d nodes, so look for what they share: a zone, a switch, a hypervisor.",
			len(nodes), len(p.Nodes))
	}
	if first.node == nil {
		f.Explain("The archive has no such Node, so this rests on what the operators say.")
		f.Advise("Collect: %s", shell.Command("oc get node %s -o yaml", nodes[0]))
	}
}

func explainLostInReboot(p *diagnose.Pass, f *diagnose.Finding, group []downNode) {
	nodes := f.Names("Node")
	lastLine := map[string]index.Time{}
	for _, log := range p.Logs {
		if log.Unit != "" && len(log.Nodes) == 1 {
			lastLine[log.Nodes[0]] = max(lastLine[log.Nodes[0]], log.Last)
		}
	}
	var configs, silent []string
	for i, d := range group {
		configs = collect.AppendNew(configs, d.node.DesiredConfig)
		if i < mostCited {
			desired := facts.MCOAnnotation(p, d.node.Object, "desiredConfig")
			f.CiteField(d.node.Object, desired, "%s was moving to", d.node.Short())
		}
		if lastLine[d.name] <= d.since {
			silent = append(silent, d.name)
		}
	}
	f.Title = prose.Capitalized(prose.Subject(nodes, "node", "never came back from the reboot of its update",
		"never came back from the reboot of their update"))
	f.Explain("%s went down while moving to %s. Suspect the new config or OS rather than the hardware", prose.List(nodes),
		prose.List(configs))
	f.Explanation += prose.Pick(len(nodes), ".", ": several nodes failed at the same step.")
	if len(silent) > 0 {
		f.Explain("The journals of the failed boot are not in the archive, as a node that is down cannot be asked for them.")
	}
	f.Advise("Collect the serial console of %s and, if it can be reached, journalctl -b and -b -1.", nodes[0])
	f.Advise("See what the update changes: %s", shell.Command("inquest diff ARCHIVE mc/%s mc/%s", group[0].node.CurrentConfig, configs[0]))
}
