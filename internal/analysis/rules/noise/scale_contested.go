package noise

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

// ScaleContested is the rule scale-contested.
var ScaleContested = &diagnose.Rule{
	ID:      "scale-contested",
	Summary: "Two controllers keep setting a Deployment's replicas against each other",
	LooksFor: "A Deployment that is scaled up and down again more than 20 times, or more than 5 within as many minutes. It names the autoscaler and the " +
		"field manager that set its replicas, where the archive has them.",
	Ignores: []string{
		"Up to 20 rounds, if they come over a minute apart.",
		"Up to 5 rounds, however fast.",
		"Rounds over 4 minutes apart, as an autoscaler makes by itself.",
		"What ended over 15 minutes before the gather.",
	},
	Supersedes: []*diagnose.Rule{RepeatedEvent},
	Role:       diagnose.Role{Layer: diagnose.Mechanism, Follows: diagnose.NoKind},
	Blames:     diagnose.Blame("Deployment", "spec.replicas", 0.8, "several controllers set it"),
	Run:        findContestedScales,
}

func findContestedScales(p *diagnose.Pass) {
	scalings := p.EntriesWhere(index.SourceEvent, func(e *index.Entry) bool {
		return e.Reason == "ScalingReplicaSet" && (e.Count > facts.RepeatLimit || e.Count > 5 && e.End.Sub(e.Time) <= time.Duration(e.Count)*time.Minute) &&
			p.Ongoing(e.End) &&
			!e.Combined() &&
			e.End.Sub(e.Time) <= time.Duration(e.Count)*4*time.Minute
	})
	for _, events := range collect.GroupBy(scalings, func(e *index.Entry) index.Ref { return e.Object }) {
		up := slices.IndexFunc(events, func(e *index.Entry) bool { return strings.HasPrefix(e.Message, "Scaled up") })
		down := slices.IndexFunc(events, func(e *index.Entry) bool { return strings.HasPrefix(e.Message, "Scaled down") })
		if up < 0 || down < 0 {
			continue
		}
		deployment, rounds := events[0].Object, min(events[up].Count, events[down].Count)
		f := &diagnose.Finding{Severity: diagnose.Warning, Facts: diagnose.Facts{"rounds": rounds}}
		f.About(deployment)
		for _, e := range events {
			p.Claim(e)
			f.During(e.Time, e.End)
			f.Cite(e, "On %s", deployment.Short())
		}
		f.Title = fmt.Sprintf("%s was scaled up and back down %s", graph.FullName(deployment), prose.Count(rounds, "time"))
		f.Explain("That is faster than an autoscaler goes back by itself, so two writers undo each other's spec.replicas.")
		if writers := scalersOf(p, f, deployment); len(writers) > 0 {
			f.Title += ": its replicas are set by " + prose.List(writers)
		}
		f.Advise("Leave the field to one of them: take replicas out of the manifest that is applied, or have the " +
			"tool that applies it ignore the field.")
		p.Report(f)
	}
}

// scalersOf names, and cites, what sets a Deployment's replicas.
func scalersOf(p *diagnose.Pass, f *diagnose.Finding, deployment index.Ref) (writers []string) {
	g := p.Graph
	for _, scaler := range g.OfKind("autoscaling", "HorizontalPodAutoscaler", deployment.Namespace) {
		target := g.Value(scaler).Get("spec", "scaleTargetRef")
		if target.Text("kind") == deployment.Kind && target.Text("name") == deployment.Name {
			writers = append(writers, graph.Name(scaler))
			f.CiteField(g.Object(scaler), target.Get("name"), "%s scales", scaler.Short())
			for _, e := range p.EntriesOf(scaler) {
				if e.Reason == "SuccessfulRescale" {
					p.Claim(e)
				}
			}
		}
	}
	for _, manager := range kube.Owners(g.Value(deployment), kube.PathTo(g.Value(deployment), "spec", "replicas")) {
		if name := manager.Get("manager"); name.Text() != "kube-controller-manager" {
			writers = append(writers, name.Text())
			f.CiteField(g.Object(deployment), name, "spec.replicas was last written by")
		}
	}
	return writers
}
