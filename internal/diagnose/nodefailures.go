package diagnose

import (
	"regexp"
	"slices"
	"strconv"

	"inquest/index"
)

const mcoPrefix = "machineconfiguration.openshift.io/"

// A nodeFailure is an error that the machine config daemon reports for its node.
type nodeFailure struct {
	node, pool string
	text       string
	class      failureClass
	since      index.Time
	evidence   Evidence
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
	missingConfig = regexp.MustCompile(`(rendered-[a-z0-9-]+)\\*"? not found|bootstrap generated MC (\S+)|missing MachineConfig (rendered-[a-z0-9-]+)`)
)

func classifyFailure(text string) failureClass {
	switch {
	case says(text, "failed to drain"):
		return drainFailure
	case missingConfig.MatchString(text):
		return missingConfigFailure
	case says(text, "osimageurl"):
		return updateFailure
	case says(text, "unexpected on-disk state", "content mismatch", "mode mismatch"):
		return driftFailure
	}
	return updateFailure
}

// findNodeFailures reads the nodes' annotations and, for nodes that were not collected, their pools' conditions.
func (p *pass) findNodeFailures() (failures []nodeFailure) {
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
			reported = append(reported, nodeFailure{m[1], pool.Name, text, classifyFailure(text), c.Since,
				Evidence{pool.Short() + " reports of " + m[1], text, c.Entry, c.Origin}})
		}
	}
	for _, n := range p.Nodes {
		if n.State != "Degraded" && n.State != "Unreconcilable" {
			continue
		}
		field := p.annotation(n.Object, "reason")
		if n.Reason == "" {
			if slices.ContainsFunc(reported, func(r nodeFailure) bool { return r.node == n.Name }) {
				continue
			}
			field = p.annotation(n.Object, "state")
		}
		failures = append(failures, nodeFailure{n.Name, n.Pool, n.Reason, classifyFailure(n.Reason), degradedSince[n.Pool],
			Evidence{Note: n.Short() + " is " + n.State, Quote: field.Text(), Origin: n.Origin.At(field)}})
	}
	for _, r := range reported {
		if !slices.ContainsFunc(failures, func(f nodeFailure) bool { return f.node == r.node }) {
			failures = append(failures, r)
		}
	}
	return failures
}

func (p *pass) annotation(o *index.Object, name string) *index.Value {
	return p.decode(o).Get("metadata", "annotations", mcoPrefix+name)
}

func (p *pass) failuresOf(class failureClass) []nodeFailure {
	return slices.DeleteFunc(slices.Clone(p.nodeFailures()), func(f nodeFailure) bool { return f.class != class })
}

// fromFailures starts the one finding for nodes that fail alike. A stuck pool is critical only when an update needs it.
func (p *pass) fromFailures(failures []nodeFailure) *Finding {
	f := &Finding{Severity: Warning}
	for _, failure := range failures {
		f.about(nodeRef(failure.node))
		f.during(failure.since, 0)
		f.add(failure.evidence)
		f.text += withoutFileContent(failure.text) + "\n"
	}
	for _, failure := range failures {
		f.about(poolRef(failure.pool))
	}
	if p.update != nil {
		f.Severity = Critical
	}
	return f
}

// daemonOf chooses the logs of a node's machine config daemon, and those of daemons whose node is not known.
func daemonOf(node string) func(*index.Log) bool {
	return func(log *index.Log) bool {
		return log.Object.Namespace == mcoNamespace && says(log.Object.Name, "daemon") && (len(log.Nodes) == 0 || slices.Contains(log.Nodes, node))
	}
}

func daemonLogCommand(node string) string {
	return "oc logs -n " + mcoNamespace + " -c machine-config-daemon $(oc get pods -n " + mcoNamespace +
		" -l k8s-app=machine-config-daemon --field-selector spec.nodeName=" + node + " -o name)"
}
