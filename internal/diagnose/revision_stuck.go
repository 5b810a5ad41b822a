package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/prose"
)

var revisionStuck = &Rule{
	ID:       "revision-stuck",
	Summary:  "A static pod revision does not reach a control-plane node",
	LooksFor: "A node whose install of the wanted revision failed or whose pod did not show up, or nodes behind the latest revision with no progress for 20 minutes.",
	Ignores:  "Mixed revisions during a rollout, a failure that is being retried, and one that the node has since got past.",
	run:      findStuckRevisions,
}

var nodesFailing = regexp.MustCompile(`(?i)\b[1-9]\d* nodes? (?:are|is) failing on revision (\d+)`)

func findStuckRevisions(p *pass) {
	for _, name := range slices.Sorted(maps.Keys(staticPodKinds)) {
		if p.installing || p.covered(operatorRef(name), "false-alarm") {
			continue
		}
		var claim *index.Condition
		if op := p.Operator(name); op != nil && op.Degraded().Is(index.True) && says(op.Degraded().Message, "installer", "missingstaticpod") {
			claim = op.Degraded()
		}
		f := &Finding{Severity: Warning}
		f.about(operatorRef(name))
		r := p.rolloutOf(name)
		revision, cause := p.citeStuckNodes(f, name, r, claim != nil)
		if claim != nil && r.Object == nil {
			revision, _ = strconv.Atoi(capture(nodesFailing, claim.Message))
			f.Confidence = Likely
			f.explain("The archive lacks the operator's node statuses.")
			for _, pod := range p.Pods {
				if pod.Phase == "Failed" && isInstaller(pod, name, revision) && !f.listed[nodeRef(pod.Node)] {
					f.about(nodeRef(pod.Node))
					p.citeInstaller(f, name, nodeRevision{node: pod.Node, failed: revision}, 0)
				}
			}
		}
		if revision == 0 {
			continue
		}
		if claim != nil {
			f.during(claim.Since, 0)
			f.citeCondition(claim, "co/%s is %s=True", name, claim.Type)
		}
		nodes := f.names("Node")
		f.Title = withCause(fmt.Sprintf("%s revision %d is stuck on %s", name, revision, cmp.Or(prose.List(nodes), "a node")), cause)
		f.Facts = Facts{"revision": revision, "revisions": r.revisions()}
		f.explain("Revisions go to one node at a time, so later changes to %s wait behind this one.", name)
		f.advise("Read the installer's log: oc logs -n openshift-%s installer-%d-%s", name, revision, cmp.Or(append(nodes, "NODE")...))
		f.advise("Once the cause is gone, a new revision retries it: set spec.forceRedeploymentReason in oc edit %s cluster",
			strings.ToLower(staticPodKinds[name]))
		p.report(f)
	}
}

// citeStuckNodes returns the revision that is stuck, or 0.
func (p *pass) citeStuckNodes(f *Finding, operator string, r rollout, degraded bool) (revision int, cause string) {
	var moved index.Time
	for _, e := range p.From(index.SourceRevision) {
		if e.Object.Namespace == "openshift-"+operator {
			moved = e.Time
		}
	}
	if op := p.Operator(operator); op != nil && op.Conditions.Get("Progressing").Is(index.True) {
		moved = max(moved, op.Conditions.Get("Progressing").Since)
	}
	idle := moved != 0 && p.lasted(moved, 20*time.Minute)
	busy := slices.ContainsFunc(r.nodes, func(n nodeRevision) bool { return n.target > n.current || n.failing() })
	for _, n := range r.nodes {
		failedAt := index.ParseTime(n.status.Text("lastFailedTime"))
		missing := p.missingStaticPod(operator, n)
		switch {
		case n.failing() && (degraded || idle || p.lasted(failedAt, 10*time.Minute)):
			revision = max(revision, n.failed)
			f.citeField(r.Object, n.status.Get("lastFailedRevision"), "%s runs revision %d, and failed to install revision", n.node, n.current)
			for _, reason := range n.status.Each("lastFailedRevisionErrors") {
				cause = cmp.Or(cause, gist(reason.Text()))
				f.citeField(r.Object, reason, "Its error")
			}
			f.during(cmp.Or(failedAt, moved), 0)
			p.citeInstaller(f, operator, n, failedAt)
		case missing != nil:
			revision, cause = max(revision, n.target), cmp.Or(cause, "its pod did not show up")
			f.cite(missing, "%s", missing.Reason)
			f.during(missing.Time, 0)
		case idle && n.current < r.latest && (n.target > n.current || !busy):
			revision = max(revision, cmp.Or(n.target, r.latest))
			f.citeField(r.Object, n.status.Get("currentRevision"), "The latest revision is %d, but%s %s has stayed at", r.latest, p.since(moved), n.node)
			f.during(moved, 0)
		default:
			continue
		}
		f.about(nodeRef(n.node))
	}
	return revision, cause
}

// missingStaticPod returns the operator's current report that the node's target revision never started, or nil.
func (p *pass) missingStaticPod(operator string, n nodeRevision) *index.Entry {
	if n.target <= n.current {
		return nil
	}
	reports := p.entries(index.SourceEvent, func(e *index.Entry) bool {
		return e.Reason == "MissingStaticPod" && p.ongoing(e.End) && p.OperatorOf(e.Object) == operator &&
			mentions(e.Message, n.node) && mentions(e.Message, fmt.Sprint("revision: ", n.target))
	})
	if len(reports) == 0 {
		return nil
	}
	return reports[0]
}

func isInstaller(pod *index.Pod, operator string, revision int) bool {
	return pod.Namespace == "openshift-"+operator && strings.HasPrefix(pod.Name, fmt.Sprintf("installer-%d-", revision))
}

// citeInstaller adds the failed installer pod, and the reboot that killed it if there was one.
func (p *pass) citeInstaller(f *Finding, operator string, n nodeRevision, failedAt index.Time) {
	for _, pod := range p.Pods {
		if pod.Node != n.node || !isInstaller(pod, operator, n.failed) {
			continue
		}
		for _, c := range pod.Containers {
			if c.State.ExitCode != 0 {
				failedAt = cmp.Or(c.State.Finished, failedAt, c.State.Started, pod.Created)
				f.quote(c.State.Entry, cmp.Or(c.State.Message, c.State.Reason), "%s exited with code %d", pod.Short(), c.State.ExitCode)
			}
		}
	}
	for _, e := range slices.Concat(p.From(index.SourcePool), p.From(index.SourceNode)) {
		if e.Node == n.node && strings.HasPrefix(e.Reason, "Reboot") && e.Time.Sub(failedAt).Abs() <= 6*time.Minute {
			f.quote(e, "", "The node rebooted at %s", e.Time)
			f.explain("The failure at %s fell in a reboot of %s, so the installer was probably killed rather than at fault.", failedAt, n.node)
			return
		}
	}
}
