package operator

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// RevisionStuck is the rule revision-stuck.
var RevisionStuck = &diagnose.Rule{
	ID:      "revision-stuck",
	Summary: "A static pod revision does not reach a control-plane node",
	LooksFor: "A node whose install of the wanted revision failed or whose pod did not show up, or nodes behind the " +
		"latest revision with no progress for 20 minutes.",
	Ignores: []string{
		"Mixed revisions, for 20 minutes after the last step of a rollout.",
		"A failure in its first 10 minutes, while it is being retried.",
		"A failure that the node has since got past.",
		"Rollouts during the install.",
	},
	Requires: []*diagnose.Rule{FalseAlarm},
	Role:     diagnose.Role{Layer: diagnose.Mechanism, Breaks: diagnose.Kinds("ClusterOperator"), Follows: diagnose.Kinds("ClusterOperator", "Node")},
	Run:      findStuckRevisions,
}

var nodesFailing = match.MustCompile(`(?i)\b[1-9]\d* nodes? (?:are|is) failing on revision (\d+)`)

func findStuckRevisions(p *diagnose.Pass) {
	for _, name := range slices.Sorted(maps.Keys(facts.StaticPodKinds)) {
		if p.Installing() || p.Covered(facts.OperatorRef(name), FalseAlarm) {
			continue
		}
		var claim *index.Condition
		if op := p.Operator(name); op != nil && op.Degraded().Is(index.True) &&
			message.HasAny(op.Degraded().Message, "installer", "missingstaticpod") {
			claim = op.Degraded()
		}
		f := &diagnose.Finding{Severity: diagnose.Warning}
		f.About(facts.OperatorRef(name))
		r := facts.RolloutOf(p, name)
		revision, cause := citeStuckNodes(p, f, name, r, claim != nil)
		if claim != nil && r.Object == nil {
			revision, _ = strconv.Atoi(message.Capture(nodesFailing, claim.Message))
			f.Confidence = graph.Likely
			f.Explain("The archive lacks the operator's node statuses.")
			for _, pod := range p.Pods {
				if pod.Phase == "Failed" && isInstaller(pod, name, revision) && !f.IsAbout(facts.NodeRef(pod.Node)) {
					f.About(facts.NodeRef(pod.Node))
					citeInstaller(p, f, name, facts.NodeRevision{Node: pod.Node, Failed: revision}, 0)
				}
			}
		}
		if revision == 0 {
			continue
		}
		if claim != nil {
			f.During(claim.Since, 0)
			f.CiteCondition(claim, "co/%s is %s=True", name, claim.Type)
		}
		nodes := f.Names("Node")
		f.Title = prose.WithCause(fmt.Sprintf("%s revision %d is stuck on %s", name, revision,
			cmp.Or(prose.List(nodes), "a node")), cause)
		f.Facts = diagnose.Facts{"revision": revision, "revisions": r.Revisions()}
		f.Explain("Revisions go to one node at a time, so later changes to %s wait behind this one.", name)
		f.Advise("Read the installer's log: %s",
			shell.Command("oc logs -n openshift-%s installer-%s-%s", name, revision, cmp.Or(append(nodes, "NODE")...)))
		f.Advise("Once the cause is gone, a new revision retries it: set spec.forceRedeploymentReason in %s",
			shell.Command("oc edit %s cluster", strings.ToLower(facts.StaticPodKinds[name])))
		p.Report(f)
	}
}

// citeStuckNodes returns the revision that is stuck, or 0.
func citeStuckNodes(
	p *diagnose.Pass,
	f *diagnose.Finding,
	operator string,
	r facts.Rollout,
	degraded bool,
) (revision int, cause string) {
	var moved index.Time
	for _, e := range p.From(index.SourceRevision) {
		if e.Object.Namespace == "openshift-"+operator {
			moved = e.Time
		}
	}
	if op := p.Operator(operator); op != nil && op.Conditions.Get("Progressing").Is(index.True) {
		moved = max(moved, op.Conditions.Get("Progressing").Since)
	}
	idle := moved != 0 && p.Lasted(moved, 20*time.Minute)
	busy := slices.ContainsFunc(r.Nodes, func(n facts.NodeRevision) bool { return n.Target > n.Current || n.Failing() })
	for _, n := range r.Nodes {
		failedAt := index.ParseTime(n.Status.Text("lastFailedTime"))
		missing := missingStaticPod(p, operator, n)
		switch {
		case n.Failing() && (degraded || idle || p.Lasted(failedAt, 10*time.Minute)):
			revision = max(revision, n.Failed)
			f.CiteField(r.Object, n.Status.Get("lastFailedRevision"), "%s runs revision %d, and failed to install revision",
				n.Node, n.Current)
			for _, reason := range n.Status.Each("lastFailedRevisionErrors") {
				cause = cmp.Or(cause, errtext.Deciding(reason.Text()))
				f.CiteField(r.Object, reason, "Its error")
			}
			f.During(cmp.Or(failedAt, moved), 0)
			citeInstaller(p, f, operator, n, failedAt)
		case missing != nil:
			revision, cause = max(revision, n.Target), cmp.Or(cause, "its pod did not show up")
			f.Cite(missing, "%s", missing.Reason)
			f.During(missing.Time, 0)
		case idle && n.Current < r.Latest && (n.Target > n.Current || !busy):
			revision = max(revision, cmp.Or(n.Target, r.Latest))
			f.CiteField(r.Object, n.Status.Get("currentRevision"), "The latest revision is %d, but%s %s has stayed at",
				r.Latest, p.Since(moved), n.Node)
			f.During(moved, 0)
		default:
			continue
		}
		f.About(facts.NodeRef(n.Node))
	}
	return revision, cause
}

// missingStaticPod returns the operator's current report that the node's target revision never started, or nil.
func missingStaticPod(p *diagnose.Pass, operator string, n facts.NodeRevision) *index.Entry {
	if n.Target <= n.Current {
		return nil
	}
	reports := p.EntriesWhere(index.SourceEvent, func(e *index.Entry) bool {
		return e.Reason == "MissingStaticPod" && p.Ongoing(e.End) && p.OperatorOf(e.Object) == operator &&
			errtext.Names(e.Message, n.Node) && errtext.Names(e.Message, fmt.Sprint("revision: ", n.Target))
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
func citeInstaller(p *diagnose.Pass, f *diagnose.Finding, operator string, n facts.NodeRevision, failedAt index.Time) {
	for _, pod := range p.Pods {
		if pod.Node != n.Node || !isInstaller(pod, operator, n.Failed) {
			continue
		}
		for _, c := range pod.Containers {
			if c.State.ExitCode != 0 {
				failedAt = cmp.Or(c.State.Finished, failedAt, c.State.Started, pod.Created)
				f.Quote(c.State.Entry, cmp.Or(c.State.Message, c.State.Reason), "%s exited with code %d", pod.Short(),
					c.State.ExitCode)
			}
		}
	}
	for _, e := range slices.Concat(p.From(index.SourcePool), p.From(index.SourceNode)) {
		if e.Node == n.Node && strings.HasPrefix(e.Reason, "Reboot") && e.Time.Sub(failedAt).Abs() <= 6*time.Minute {
			f.Quote(e, "", "The node rebooted at %s", e.Time)
			f.Explain("The failure at %s fell in a reboot of %s, so the installer was probably killed rather than at fault.",
				failedAt, n.Node)
			return
		}
	}
}
