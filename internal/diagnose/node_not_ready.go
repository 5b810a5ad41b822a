package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/prose"
)

var nodeNotReady = &Rule{
	ID:      "node-not-ready",
	Summary: "A node is down",
	LooksFor: "Ready other than True for 15 minutes, or less if operators are degraded over it outside an update. Also a master that operators report as not ready and the archive lacks. " +
		"Nodes that fail alike within hours of each other are one finding; those that never came back from an update's reboot point at the new config.",
	Ignores: "A node that has just been added, and the first 30 minutes of one that is rebooting for an update.",
	run:     findDownNodes,
}

var reportedNotReady = regexp.MustCompile(`node(?:\(s\))? "([^"]+)" not ready(?: since (\S+ \S+ \S+) \S+)?(?: because (.*))?`)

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
	return d.updating() && (d.node.Conditions.Get("Ready").Is(index.Unknown) || says(d.why, "shutting down"))
}

func findDownNodes(p *pass) {
	var down []downNode
	complaints, rolling := p.complaints("not ready"), p.rolling()
	for _, n := range p.Nodes {
		if !isDown(n) {
			continue
		}
		ready := n.Conditions.Get("Ready")
		d, patience := downNode{n.Name, cmp.Or(ready.Message, ready.Reason), ready.Since, n}, 15*time.Minute
		if d.updating() {
			patience = 30 * time.Minute
		}
		// Where operators' complaints of it will be reported, so must their cause be.
		blamed := !rolling && slices.ContainsFunc(complaints, func(c complaint) bool { return mentions(c.Message, n.Name) })
		if (blamed || p.lasted(d.since, patience)) && p.lasted(n.Created, 30*time.Minute) && !p.installing {
			down = append(down, d)
		}
	}
	for _, c := range complaints {
		for _, m := range reportedNotReady.FindAllStringSubmatch(strings.ReplaceAll(c.Message, `, node "`, "\nnode \""), -1) {
			for name := range strings.SplitSeq(m[1], ",") {
				d := downNode{name: strings.TrimSpace(name), why: m[3], since: cmp.Or(index.ParseTime(m[2]), c.Since)}
				if p.Node(d.name) == nil && p.lasted(d.since, 15*time.Minute) && !slices.ContainsFunc(down, func(o downNode) bool { return o.name == d.name }) {
					down = append(down, d)
				}
			}
		}
	}
	slices.SortStableFunc(down, func(a, b downNode) int { return cmp.Compare(a.since, b.since) })
	for _, alike := range groupBy(down, downNode.manner) {
		for _, group := range inRuns(alike, unrelatedAfter, func(d downNode) (from, to index.Time) { return d.since, d.since }) {
			p.reportDownNodes(group)
		}
	}
}

// unrelatedAfter is the time between two nodes' failures past which they count as two faults.
const unrelatedAfter = 6 * time.Hour

func (d downNode) manner() string {
	if d.lostInReboot() {
		return ""
	}
	return "because " + patternOf(d.why)
}

func (p *pass) reportDownNodes(group []downNode) {
	f := &Finding{Severity: Warning}
	for _, d := range group {
		f.about(nodeRef(d.name))
		f.during(d.since, 0)
		f.text += d.why + "\n"
		if d.node == nil {
			f.Confidence, f.Severity = Likely, Critical
		} else {
			ready := d.node.Conditions.Get("Ready")
			f.citeCondition(ready, "%s is Ready=%s%s", d.node.Short(), ready.Status, p.since(d.since))
			if pool := p.Pool(d.node.Pool); d.node.IsMaster() || d.updating() || pool != nil && 2*len(group) >= len(pool.Nodes) {
				f.Severity = Critical
			}
		}
	}
	nodes, first := f.names("Node"), group[0]
	for _, c := range p.complaints("not ready") {
		if slices.ContainsFunc(nodes, func(name string) bool { return mentions(c.Message, name) }) {
			f.citeComplaint(c, "not ready")
		}
	}
	f.Title = capitalized(subjectAnd(nodes, "node", "has", "have")) + " not been ready" + p.since(f.Time)
	f.Facts = Facts{"nodes": nodes}
	switch {
	case first.lostInReboot():
		p.explainLostInReboot(f, group)
	case says(first.why, "stopped posting", "nodestatusunknown"):
		f.Title += ": the kubelet is silent"
		f.explain("Nothing has been heard from %s since %s, so the status of the pods there is stale.", prose.List(nodes), f.Time)
		f.advise("Check the machine's power, console and network; if it answers, collect: journalctl -b -u kubelet -u crio")
	case first.why == "":
		f.advise("Check the machine, and read its log if it answers: oc adm node-logs %s -u kubelet -u crio", nodes[0])
		f.explain("Nothing says why.")
	default:
		f.Title = withCause(f.Title, gist(first.why))
		f.explain("The kubelet runs, and says why it is not ready.")
		if first.updating() {
			f.explain("It is moving to %s, so suspect the new config or OS.", first.node.DesiredConfig)
		}
		if says(first.why, "cni", "networkplugin") {
			f.advise("Its network plugin is not up: oc get pods -A --field-selector spec.nodeName=%s | grep -E 'ovnkube|sdn|multus'", nodes[0])
		}
		f.advise("Read its log: oc adm node-logs %s -u kubelet -u crio", nodes[0])
	}
	if first.node == nil {
		f.explain("The archive has no such Node, so this rests on what the operators say.")
		f.advise("Collect: oc get node %s -o yaml", nodes[0])
	}
	p.report(f)
}

func (p *pass) explainLostInReboot(f *Finding, group []downNode) {
	nodes := f.names("Node")
	var configs, silent []string
	for _, d := range group {
		configs = appendNew(configs, d.node.DesiredConfig)
		f.citeField(d.node.Object, p.annotation(d.node.Object, "desiredConfig"), "%s was moving to", d.node.Short())
		if !slices.ContainsFunc(p.LogsOf(d.node.Ref), func(log *index.Log) bool { return len(log.Nodes) == 1 && log.Last > d.since }) {
			silent = append(silent, d.name)
		}
	}
	f.Title = capitalized(subjectAnd(nodes, "node", "never came back from the reboot of its update", "never came back from the reboot of their update"))
	f.explain("%s went down while moving to %s. Suspect the new config or OS rather than the hardware", prose.List(nodes), prose.List(configs))
	f.Explanation += prose.Pick(len(nodes), ".", ": several nodes failed at the same step.")
	if len(silent) > 0 {
		f.explain("The journals of the failed boot are not in the archive, as a node that is down cannot be asked for them.")
	}
	f.advise("Collect the serial console of %s and, if it can be reached, journalctl -b and -b -1.", nodes[0])
	f.advise("See what the update changes: inquest diff ARCHIVE mc/%s mc/%s", group[0].node.CurrentConfig, configs[0])
}
