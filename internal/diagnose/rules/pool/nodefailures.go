package pool

import (
	"regexp"
	"slices"
	"strconv"

	"inquest/index"
	"inquest/internal/diagnose"
	"inquest/internal/diagnose/collect"
	"inquest/internal/diagnose/facts"
	"inquest/internal/diagnose/message"
)

// A nodeFailure is an error that the machine config daemon reports for its node.
type nodeFailure struct {
	node, pool string
	text       string
	class      failureClass
	since      index.Time
	evidence   diagnose.Evidence
}

type failureClass int

const (
	updateFailure failureClass = iota
	drainFailure
	driftFailure
	missingConfigFailure
)

var (
	nodeReporting = regexp.MustCompile(`Node (\S+) is reporting: ("(?:[^"\\]|\\.)*")`)
	missingConfig = regexp.MustCompile(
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

// findNodeFailures reads the nodes' annotations and, for nodes that were not collected, their pools' conditions.
func findNodeFailures(p *diagnose.Pass) (failures []nodeFailure) {
	degradedSince := map[string]index.Time{}
	var reported []nodeFailure
	for _, pool := range p.Pools {
		c := pool.Conditions.Get("NodeDegraded")
		if !c.Is(index.True) {
			continue
		}
		degradedSince[pool.Name] = c.Since
		for _, m := range nodeReporting.FindAllStringSubmatch(c.Message, -1) {
			text, _ := strconv.Unquote(m[2])
			reported = append(reported, nodeFailure{
				node:  m[1],
				pool:  pool.Name,
				text:  text,
				class: classifyFailure(text),
				since: c.Since,
				evidence: diagnose.Evidence{
					Note:   pool.Short() + " reports of " + m[1],
					Quote:  text,
					Entry:  c.Entry,
					Origin: c.Origin,
				},
			})
		}
	}
	for _, n := range p.Nodes {
		if n.State != "Degraded" && n.State != "Unreconcilable" {
			continue
		}
		field := facts.MCOAnnotation(p, n.Object, "reason")
		if n.Reason == "" {
			if slices.ContainsFunc(reported, func(r nodeFailure) bool { return r.node == n.Name }) {
				continue
			}
			field = facts.MCOAnnotation(p, n.Object, "state")
		}
		failures = append(failures, nodeFailure{node: n.Name, pool: n.Pool, text: n.Reason,
			class: classifyFailure(n.Reason), since: degradedSince[n.Pool],
			evidence: diagnose.Evidence{Note: n.Short() + " is " + n.State, Quote: field.Text(), Origin: n.Origin.At(field)}})
	}
	for _, r := range reported {
		if !slices.ContainsFunc(failures, func(f nodeFailure) bool { return f.node == r.node }) {
			failures = append(failures, r)
		}
	}
	return failures
}

func failuresOf(p *diagnose.Pass, class failureClass) []nodeFailure {
	return collect.Without(nodeFailures(p), func(f nodeFailure) bool { return f.class != class })
}

// fromFailures starts the one finding for nodes that fail alike. A stuck pool is critical only when an update needs it.
func fromFailures(p *diagnose.Pass, failures []nodeFailure) *diagnose.Finding {
	f := &diagnose.Finding{Severity: diagnose.Warning}
	for _, failure := range failures {
		f.About(facts.NodeRef(failure.node))
		f.During(failure.since, 0)
		f.Add(failure.evidence)
		f.Text += message.WithoutFileContent(failure.text) + "\n"
	}
	for _, failure := range failures {
		f.About(facts.PoolRef(failure.pool))
	}
	if p.Update != nil {
		f.Severity = diagnose.Critical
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
	return "oc logs -n " + facts.MCONamespace + " -c machine-config-daemon $(oc get pods -n " + facts.MCONamespace +
		" -l k8s-app=machine-config-daemon --field-selector spec.nodeName=" + node + " -o name)"
}
