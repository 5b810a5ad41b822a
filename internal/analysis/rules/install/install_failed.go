package install

import (
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
)

// Failed is the rule install-failed.
var Failed = &diagnose.Rule{
	ID:      "install-failed",
	Summary: "An install fails",
	LooksFor: "The failure that the installer's own log ends in, with the operator that the others wait for. " +
		"In the installer's log bundle, or in loose journals of its hosts: a service that keeps failing, a " +
		"container that keeps crashing, a master that cannot register or be reached, or a bootkube that does not " +
		"finish. It names the stage reached, and of several failures leads with the one that the others wait for.",
	Ignores: []string{
		"A bootstrap that finished, whatever failed on the way, is info.",
		"Failures of a stage that bootkube has since got past.",
		"One failure of a service other than bootkube that has been started again.",
		"A slip at the installer's prompt, and a failure that a later run has overcome.",
		"Errors for under 10 minutes from a service that does not exit, and manifests that are refused while the " +
			"masters come up.",
		"A container or a registration that failed under 3 times, or not in its host's last 10 minutes.",
		"In loose journals, the first 20 minutes of a bootkube that does not fail are info; in a bundle, the first 10.",
		"Services that an install can do without.",
		"Journals of a cluster whose install has completed.",
	},
	Role: diagnose.Role{Breaks: diagnose.NoKind},
	Run:  findFailedInstall,
}

func findFailedInstall(p *diagnose.Pass) {
	if slices.ContainsFunc(p.Cluster.History, index.Update.Done) {
		return
	}
	reportInstaller(p)
	inBundle := slices.ContainsFunc(p.Archives, func(a *index.Archive) bool { return a.Layout == index.LogBundleLayout })
	journals := collect.Without(p.Logs, func(log *index.Log) bool { return !mayBeJournal(p, log) })
	if !inBundle && !anyOfBootstrap(p, journals) {
		return
	}
	hosts := readHosts(p, journals)
	bootkube := &unit{}
	if len(hosts) > 0 && hosts[0].units["bootkube"] != nil {
		bootkube = hosts[0].units["bootkube"]
	}
	var faults []fault
	if !bootkube.finished {
		faults = findFaults(p, hosts)
		faults = append(faults, overdue(bootkube, inBundle)...)
	}
	f := &diagnose.Finding{Facts: diagnose.Facts{"stage": bootkube.stage}}
	switch {
	case len(faults) > 0:
		describeFailure(p, f, faults, bootkube)
	case bootkube.finished:
		f.Title, f.Over, f.Facts["stage"] = "The bootstrap machine finished its part of the install", true, "finished"
		f.Explain("If the install failed, it did so later, in the cluster itself.")
		f.Advise("Collect from the cluster: oc adm must-gather")
	case bootkube.stage != "" && (bootkube.exits+bootkube.lastWords > 0 || bootkube.host.last.Sub(bootkube.first) >= usualBootstrap):
		describeDoubt(f, bootkube)
	case bootkube.stage != "":
		f.Title = "The install is " + bootkube.stage
		f.Explain("Nothing keeps failing so far.")
		f.Advise("Wait for it: openshift-install wait-for bootstrap-complete")
	default:
		return
	}
	if bootkube.stage != "" {
		f.CiteLine(bootkube.stageLine, "The last stage that bootkube reached")
	}
	if len(f.Evidence) > 0 {
		p.Report(f)
	}
}

// usualBootstrap is longer than bootkube takes in an install that goes well.
const usualBootstrap = 20 * time.Minute

// describeDoubt is for a bootkube that has failed once or is late, where the journals end before it is clear which way it goes.
func describeDoubt(f *diagnose.Finding, bootkube *unit) {
	f.Severity, f.Confidence, f.Time = diagnose.Warning, graph.Possible, bootkube.stageLine.Time
	f.Title = "The install is still " + bootkube.stage + " after " + prose.Duration(bootkube.host.last.Sub(bootkube.first))
	if last := bootkube.lastError; last.Log != nil {
		f.Title, f.Text = prose.WithCause(f.Title, errtext.Deciding(last.Message())), last.Message()
		f.CiteLine(last, "The last error of bootkube")
	}
	f.Explain("The journals end there, so it may have failed, or may still finish.")
	if next := whileWaiting[bootkube.stage]; next != "" {
		f.Advise("%s", next)
	}
	f.Advise("%s", gatherBootstrap)
}

func mayBeJournal(p *diagnose.Pass, log *index.Log) bool {
	layout := p.Archives[log.Origin.Archive].Layout
	return log.Object.Namespace == "" && (layout == index.LogBundleLayout || layout == "")
}

// bootstrapSigns are in the journal of a bootstrap machine, and in no other.
var bootstrapSigns = []string{"bootkube.s", "release-image-download", "node-image-pull.s", "bootstrap-kube-",
	"etcd-bootstrap-member"}

func hasBootstrapSign(text string) bool {
	return slices.ContainsFunc(bootstrapSigns, func(sign string) bool { return strings.Contains(text, sign) })
}

// anyOfBootstrap reports whether one of the journals is a bootstrap machine's.
func anyOfBootstrap(p *diagnose.Pass, journals []*index.Log) bool {
	if slices.ContainsFunc(journals, func(log *index.Log) bool { return unitOfFile(log) == "bootkube" }) {
		return true
	}
	search := index.Search{
		Logs:      journals,
		Prefilter: hasBootstrapSign,
		Match:     func(l *index.Line) bool { return hasBootstrapSign(l.Raw) },
	}
	for _, err := range p.Search(p.Context(), search) {
		return err == nil
	}
	return false
}

func describeFailure(p *diagnose.Pass, f *diagnose.Finding, faults []fault, bootkube *unit) {
	root := faults[0]
	f.Severity, f.Text = diagnose.Critical, root.cause
	f.Title = prose.WithCause("The install is stuck, as "+root.what, errtext.Deciding(root.cause))
	f.Facts["host"], f.Facts["service"] = root.host, root.service
	f.About(index.Ref{Kind: "Host", Name: root.host})
	if bootkube.stage != "" {
		f.Explain("It got as far as %s.", bootkube.stage)
	} else if root.depth == beforeBootkube && root.service != "bootkube" {
		f.Explain("bootkube, which starts the temporary control plane, has not begun.")
	}
	var awaited, others []string
	for _, pod := range slices.Sorted(maps.Keys(bootkube.podStates)) {
		if state := bootkube.podStates[pod]; state != "Ready" {
			awaited = append(awaited, path.Base(pod)+" ("+state+")")
		}
	}
	if len(awaited) > 0 && bootkube.stage == waitingForMasters {
		f.Explain("It waits for %s.", prose.List(awaited))
	}
	for _, other := range faults {
		f.During(other.since, 0)
		for _, e := range other.evidence {
			f.Add(e)
		}
		others = append(others, other.what)
	}
	if len(others) > 1 {
		f.Confidence = graph.Likely
		f.Explain("Probably as a result, %s.", prose.List(others[1:]))
	}
	if f.Explanation == "" {
		f.Explain("The logs do not show which stage bootkube reached.")
	}
	f.Advise("%s", root.next)
	if root.depth == inWaiting && len(bundleFiles(p, masterFile)) == 0 {
		f.Advise("bootkube only waits here, and there are no logs of the masters. Collect them: openshift-install " +
			"gather bootstrap --master ADDRESS")
	}
}
