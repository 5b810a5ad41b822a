package pool

import (
	"cmp"
	"slices"
	"strconv"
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
)

// A nodeFailure is an error that the machine config daemon reports for its node.
type nodeFailure struct {
	node, pool string
	text       string
	since      index.Time
	evidence   graph.Evidence
}

type failureClass int

const (
	updateFailure failureClass = iota
	drainFailure
	driftFailure
	missingConfigFailure
)

var (
	nodeReporting = match.MustCompile(`Node (\S+) is reporting: ("(?:[^"\\]|\\.)*")`)
	missingConfig = match.MustCompile(
		`(rendered-[a-z0-9-]+)\\*"? not found|bootstrap generated MC (\S+)|missing MachineConfig (rendered-[a-z0-9-]+)`,
	)
)

func classifyFailure(text string) failureClass {
	switch {
	case message.HasAny(text, "failed to drain"):
		return drainFailure
	case missingConfig.MatchString(text):
		return missingConfigFailure
	case message.HasAny(text, "osimageurl"):
		return updateFailure
	case message.HasAny(text, "unexpected on-disk state", "content mismatch", "mode mismatch"):
		return driftFailure
	}
	return updateFailure
}

var nodeFailures = diagnose.Shared(findNodeFailures)

// findNodeFailures reads the nodes' annotations and MachineConfigNodes and, for nodes that were not collected,
// their pools' conditions.
func findNodeFailures(p *diagnose.Pass) (failures []nodeFailure) {
	reported := append(reportedByConfigNodes(p), reportedByPools(p)...)
	reportOf := map[string]nodeFailure{}
	for _, r := range slices.Backward(reported) {
		reportOf[r.node] = r
	}
	listed := map[string]bool{}
	for _, n := range p.Nodes {
		report, isReported := reportOf[n.Name]
		if n.State != "Degraded" && n.State != "Unreconcilable" || n.Reason == "" && isReported {
			continue
		}
		field := facts.MCOAnnotation(p, n.Object, "reason")
		if n.Reason == "" {
			field = facts.MCOAnnotation(p, n.Object, "state")
		}
		listed[n.Name] = true
		failures = append(failures, nodeFailure{
			node: n.Name, pool: n.Pool, text: n.Reason, since: cmp.Or(report.since, degradedSince(p.Pool(n.Pool))),
			evidence: graph.Evidence{Note: n.Short() + " is " + n.State, Quote: field.Text(), Origin: n.Origin.At(field)},
		})
	}
	for _, r := range reported {
		if !listed[r.node] {
			listed[r.node] = true
			failures = append(failures, r)
		}
	}
	return collect.Without(failures, func(f nodeFailure) bool { return isSettling(p, f) })
}

// isSettling dates a failure of unknown start by its node. In an install, such a one may be as young as a minute.
func isSettling(p *diagnose.Pass, f nodeFailure) bool {
	const joining = 30 * time.Minute
	if n := p.Node(f.node); n != nil && f.since == 0 && p.Installing() && !p.Lasted(n.Created, joining) {
		return true
	}
	if n := p.Node(f.node); n != nil {
		return facts.Settling(p, max(f.since, n.Created))
	}
	return facts.Settling(p, f.since)
}

func degradedSince(pool *index.Pool) index.Time {
	if pool == nil || !pool.Conditions.Get("NodeDegraded").Is(index.True) {
		return 0
	}
	return pool.Conditions.Get("NodeDegraded").Since
}

func reportedByPools(p *diagnose.Pass) (failures []nodeFailure) {
	for _, pool := range p.Pools {
		c := pool.Conditions.Get("NodeDegraded")
		if !c.Is(index.True) {
			continue
		}
		for _, m := range nodeReporting.FindAllStringSubmatch(c.Message, -1) {
			node, quoted := m[1], m[2]
			text, _ := strconv.Unquote(quoted)
			failures = append(failures, nodeFailure{
				node:  node,
				pool:  pool.Name,
				text:  text,
				since: c.Since,
				evidence: graph.Evidence{
					Note:   pool.Short() + " reports of " + node,
					Quote:  text,
					Entry:  c.Entry,
					Origin: c.Origin,
				},
			})
		}
	}
	return failures
}

// configNodes is the resource that gives, from 4.19, the steps of each node's update with their times.
const configNodes = "machineconfignodes.machineconfiguration.openshift.io"

func reportedByConfigNodes(p *diagnose.Pass) (failures []nodeFailure) {
	for _, o := range p.Called(configNodes) {
		c := facts.Conditions(p, o).Get("NodeDegraded")
		if n := p.Node(o.Name); !c.Is(index.True) || n != nil && n.State == "Done" {
			continue
		}
		text := strings.TrimPrefix(c.Message, "Node "+o.Name+" upgrade failure. ")
		failures = append(failures, nodeFailure{
			node: o.Name, pool: p.Decode(o).Text("spec", "pool", "name"), text: text, since: c.Since,
			evidence: graph.Evidence{Note: o.Short() + " is NodeDegraded", Quote: text, Origin: c.Origin},
		})
	}
	return failures
}

func failuresOf(p *diagnose.Pass, class failureClass) []nodeFailure {
	return collect.Without(nodeFailures(p), func(f nodeFailure) bool { return classifyFailure(f.text) != class })
}

// fromFailures starts the one finding for nodes that fail alike. A stuck pool is critical only when an update needs it.
func fromFailures(p *diagnose.Pass, failures []nodeFailure) *diagnose.Finding {
	f := &diagnose.Finding{Severity: diagnose.Warning}
	var text strings.Builder
	for _, failure := range failures {
		f.About(facts.NodeRef(failure.node))
		f.During(failure.since, 0)
		f.Add(failure.evidence)
		text.WriteString(errtext.WithoutFileContent(failure.text) + "\n")
	}
	f.Text = text.String()
	for _, failure := range failures {
		f.About(facts.PoolRef(failure.pool))
	}
	if p.Update != nil {
		f.Severity = diagnose.Critical
	}
	if f.Time == 0 && p.Installing() {
		f.Confidence = graph.Possible
	}
	return f
}

// daemonOf chooses the logs of a node's machine config daemon, and those of daemons whose node is not known.
func daemonOf(node string) func(*index.Log) bool {
	return func(log *index.Log) bool {
		return log.Object.Namespace == facts.MCONamespace && message.HasAny(log.Object.Name, "daemon") &&
			(len(log.Nodes) == 0 || slices.Contains(log.Nodes, node))
	}
}

func daemonLogCommand(node string) string {
	return shell.Command("oc logs -n %s -c machine-config-daemon $(oc get pods -n %[1]s -l k8s-app=machine-config-daemon "+
		"--field-selector spec.nodeName=%s -o name)", facts.MCONamespace, node)
}

// nodesOf returns the set of the nodes that fail.
func nodesOf(failures []nodeFailure) map[string]bool {
	nodes := map[string]bool{}
	for _, f := range failures {
		nodes[f.node] = true
	}
	return nodes
}
