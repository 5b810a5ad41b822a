package node

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/diagnose"
	"inquest/internal/diagnose/collect"
	"inquest/internal/diagnose/facts"
	"inquest/internal/diagnose/message"
	"inquest/internal/prose"
)

// NotReady is the rule node-not-ready.
var NotReady = &diagnose.Rule{
	ID:      "node-not-ready",
	Summary: "A node is down",
	LooksFor: "Ready other than True for 15 minutes, or less if operators are degraded over it outside an update. " +
		"Also a master that operators report as not ready and the archive lacks. Nodes that fail alike within hours of " +
		"each other are one finding; those that never came back from an update's reboot point at the new config.",
	Ignores: []string{
		"The first 15 minutes, unless an operator is degraded over the node outside an update.",
		"The first 30 minutes of a node that is rebooting for an update.",
		"A node that was added in the last 30 minutes.",
		"Nodes during the install.",
	},
	Run: findDownNodes,
}

var reportedNotReady = regexp.MustCompile(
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
	var down []downNode
	unhealthy, rolling := facts.UnhealthyConditions(p, "not ready"), p.Rolling()
	for _, n := range p.Nodes {
		if !facts.IsDown(n) {
			continue
		}
		ready := n.Conditions.Get("Ready")
		d, patience := downNode{
			name:  n.Name,
			why:   cmp.Or(ready.Message, ready.Reason),
			since: ready.Since,
			node:  n,
		}, 15*time.Minute
		if d.updating() {
			patience = 30 * time.Minute
		}
		// Where operators' reports of it will be reported, so must their cause be.
		blamed := !rolling &&
			slices.ContainsFunc(unhealthy, func(c facts.UnhealthyCondition) bool { return message.Mentions(c.Message, n.Name) })
		if (blamed || p.Lasted(d.since, patience)) && p.Lasted(n.Created, 30*time.Minute) && !p.Installing {
			down = append(down, d)
		}
	}
	for _, c := range unhealthy {
		for _, m := range reportedNotReady.FindAllStringSubmatch(strings.ReplaceAll(c.Message, `, node "`, "\nnode \""), -1) {
			for name := range strings.SplitSeq(m[1], ",") {
				d := downNode{name: strings.TrimSpace(name), why: m[3], since: cmp.Or(index.ParseTime(m[2]), c.Since)}
				if p.Node(d.name) == nil && p.Lasted(d.since, 15*time.Minute) &&
					!slices.ContainsFunc(down, func(o downNode) bool { return o.name == d.name }) {
					down = append(down, d)
				}
			}
		}
	}
	slices.SortStableFunc(down, func(a, b downNode) int { return cmp.Compare(a.since, b.since) })
	for _, alike := range collect.GroupBy(down, downNode.manner) {
		for _, group := range collect.InRuns(alike, unrelatedAfter, func(d downNode) (from, to index.Time) { return d.since, d.since }) {
			reportDownNodes(p, group)
		}
	}
}

// unrelatedAfter is the time between two nodes' failures past which they count as two faults.
const unrelatedAfter = 6 * time.Hour

func (d downNode) manner() string {
	if d.lostInReboot() {
		return ""
	}
	return "because " + message.Pattern(d.why)
}

func reportDownNodes(p *diagnose.Pass, group []downNode) {
	f := &diagnose.Finding{Severity: diagnose.Warning}
	for _, d := range group {
		f.About(facts.NodeRef(d.name))
		f.During(d.since, 0)
		f.Text += d.why + "\n"
		if d.node == nil {
			f.Confidence, f.Severity = diagnose.Likely, diagnose.Critical
		} else {
			ready := d.node.Conditions.Get("Ready")
			f.CiteCondition(ready, "%s is Ready=%s%s", d.node.Short(), ready.Status, p.Since(d.since))
			if pool := p.Pool(d.node.Pool); d.node.IsMaster() || d.updating() ||
				pool != nil && 2*len(group) >= len(pool.Nodes) {
				f.Severity = diagnose.Critical
			}
		}
	}
	nodes, first := f.Names("Node"), group[0]
	for _, c := range facts.UnhealthyConditions(p, "not ready") {
		if slices.ContainsFunc(nodes, func(name string) bool { return message.Mentions(c.Message, name) }) {
			facts.CiteUnhealthy(f, c, "not ready")
		}
	}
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
		f.Advise("Check the machine, and read its log if it answers: oc adm node-logs %s -u kubelet -u crio", nodes[0])
		f.Explain("Nothing says why.")
	default:
		f.Title = prose.WithCause(f.Title, message.Gist(first.why))
		f.Explain("The kubelet runs, and says why it is not ready.")
		if first.updating() {
			f.Explain("It is moving to %s, so suspect the new config or OS.", first.node.DesiredConfig)
		}
		if message.HasAny(first.why, "cni", "networkplugin") {
			f.Advise("Its network plugin is not up: oc get pods -A --field-selector spec.nodeName=%s | grep -E "+
				"'ovnkube|sdn|multus'", nodes[0])
		}
		f.Advise("Read its log: oc adm node-logs %s -u kubelet -u crio", nodes[0])
	}
	if first.node == nil {
		f.Explain("The archive has no such Node, so this rests on what the operators say.")
		f.Advise("Collect: oc get node %s -o yaml", nodes[0])
	}
	p.Report(f)
}

func explainLostInReboot(p *diagnose.Pass, f *diagnose.Finding, group []downNode) {
	nodes := f.Names("Node")
	var configs, silent []string
	for _, d := range group {
		configs = collect.AppendNew(configs, d.node.DesiredConfig)
		f.CiteField(d.node.Object, facts.MCOAnnotation(p, d.node.Object, "desiredConfig"), "%s was moving to", d.node.Short())
		if !slices.ContainsFunc(
			p.LogsOf(d.node.Ref),
			func(log *index.Log) bool { return len(log.Nodes) == 1 && log.Last > d.since },
		) {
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
	f.Advise("See what the update changes: inquest diff ARCHIVE mc/%s mc/%s", group[0].node.CurrentConfig, configs[0])
}
