package pool

import (
	"cmp"
	"slices"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/base/prose"
)

// PinnedImagesFailed is the rule pinned-images-failed.
var PinnedImagesFailed = &diagnose.Rule{
	ID:      "pinned-images-failed",
	Summary: "Nodes cannot fetch the images that are pinned for their pool",
	LooksFor: "PinnedImageSetsDegraded=True on a pool or its MachineConfigNodes, with each node's error. It is " +
		"critical where an update waits for it.",
	Ignores: []string{
		"The first 10 minutes, in which the daemon tries again.",
		"Images that are still being fetched.",
	},
	Role:   diagnose.Role{Follows: diagnose.NoKind},
	Blames: diagnose.Blame("PinnedImageSet", "pinnedImages", 0.8, "its images cannot be pulled"),
	Run:    findFailedPins,
}

func findFailedPins(p *diagnose.Pass) {
	poolOf := func(o *index.Object) string { return cmp.Or(p.Decode(o).Text("spec", "pool", "name"), o.Name) }
	reporters := slices.Concat(p.Called(configNodes), p.Objects("MachineConfigPool"))
	for _, ofPool := range collect.GroupBy(reporters, poolOf) {
		f := &diagnose.Finding{Severity: diagnose.Warning}
		for _, o := range ofPool {
			c := facts.Conditions(p, o).Get("PinnedImageSetsDegraded")
			if !c.Is(index.True) || !p.Lasted(c.Since, 10*time.Minute) {
				continue
			}
			if o.Kind == "MachineConfigNode" {
				f.About(facts.NodeRef(o.Name))
				citeFailedSets(p, f, o)
			}
			f.During(c.Since, 0)
			f.CiteCondition(c, "%s is PinnedImageSetsDegraded%s", o.Short(), p.Since(c.Since))
			f.Text = cmp.Or(f.Text, c.Message)
		}
		if len(f.Evidence) == 0 {
			continue
		}
		pool := poolOf(ofPool[0])
		f.About(facts.PoolRef(pool))
		facts.BlameFirst(f, "PinnedImageSet")
		if p.Update != nil {
			f.Severity = diagnose.Critical
		}
		f.Title = prose.WithCause("Pool "+pool+" cannot fetch its pinned images", errtext.Deciding(f.Text))
		f.Facts = diagnose.Facts{"pool": pool, "nodes": append([]string{}, f.Names("Node")...)}
		f.Explain("The pool counts as degraded until every node has every pinned image, and a degraded pool holds " +
			"up updates.")
		f.Advise("Check that each image of the set exists, can be pulled, and fits on the nodes: oc get " +
			"pinnedimageset -o yaml")
		p.Report(f)
	}
}

// citeFailedSets adds the sets that a MachineConfigNode has an error for.
func citeFailedSets(p *diagnose.Pass, f *diagnose.Finding, node *index.Object) {
	for _, set := range p.Decode(node).Each("status", "pinnedImageSets") {
		failure := set.Get("lastFailedGenerationError")
		if earlierForm := set.Each("lastFailedGenerationErrors"); len(earlierForm) > 0 {
			failure = earlierForm[0]
		}
		if failure.Text() != "" {
			f.About(index.Ref{Group: node.Group, Kind: "PinnedImageSet", Name: set.Text("name")})
			f.CiteField(node, failure, "%s fails on set %s", node.Name, set.Text("name"))
			f.Text = cmp.Or(f.Text, failure.Text())
		}
	}
}
