package pool

import (
	"maps"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// ImageBuildFailed is the rule image-build-failed.
var ImageBuildFailed = &diagnose.Rule{
	ID:      "image-build-failed",
	Summary: "The OS image of a layered pool could not be built",
	LooksFor: "A pool whose newest MachineOSBuild is Failed, or that is ImageBuildDegraded, with the builder's last " +
		"error where its log was collected. It is critical where an update waits for it.",
	Ignores: []string{
		"A failed build that a newer one has replaced.",
		"A build that is still running.",
	},
	Role:   diagnose.Role{Breaks: diagnose.Kinds("MachineConfigPool", "MachineOSBuild"), Follows: diagnose.Kinds("MachineOSBuild")},
	Blames: diagnose.Blame("MachineOSBuild", "", 0.6, "it has failed"),
	Run:    findFailedBuilds,
}

var namedBuild = match.MustCompile(`\((?:MachineOSBuild|mosb): ([^)\s]+)\)(?:: )?`)

// newestBuilds gives the last MachineOSBuild of each pool, by the pool's name.
var newestBuilds = diagnose.Shared(func(p *diagnose.Pass) map[string]*index.Object {
	newest := map[string]*index.Object{}
	for _, build := range p.Called("machineosbuilds.machineconfiguration.openshift.io") {
		pool := p.Decode(build).Text("metadata", "labels", facts.MCOPrefix+"target-machine-config-pool")
		if pool == "" { // a build is named for its MachineOSConfig, and that for its pool
			pool = build.Name[:max(strings.LastIndexByte(build.Name, '-'), 0)]
		}
		if newest[pool] == nil || build.Created > newest[pool].Created {
			newest[pool] = build
		}
	}
	return newest
})

// waitsForImage reports whether a pool has no image to roll out yet.
func waitsForImage(p *diagnose.Pass, pool *index.Pool) bool {
	build := newestBuilds(p)[pool.Name]
	return build != nil && !facts.Conditions(p, build).Get("Succeeded").Is(index.True)
}

func findFailedBuilds(p *diagnose.Pass) {
	pools := slices.Collect(maps.Keys(newestBuilds(p)))
	for _, pool := range p.Pools {
		pools = collect.AppendNew(pools, pool.Name)
	}
	slices.Sort(pools)
	for _, name := range pools {
		f := &diagnose.Finding{Severity: diagnose.Warning}
		citeFailedBuild(p, f, name)
		if len(f.Evidence) == 0 {
			continue
		}
		f.About(facts.PoolRef(name))
		if p.Update != nil {
			f.Severity = diagnose.Critical
		}
		f.Title = prose.WithCause("The OS image build of pool "+name+" failed", errtext.Deciding(f.Text))
		f.Facts = diagnose.Facts{"pool": name, "builds": append([]string{}, f.Names("MachineOSBuild")...)}
		f.Explain("The nodes keep running their present image, but no change or update reaches them until a build succeeds.")
		f.Advise("Read the builder's log: %s",
			shell.Command("oc logs -n %s -l %starget-machine-config-pool=%s --all-containers --tail=100", facts.MCONamespace, facts.MCOPrefix, name))
		f.Advise("Fix the Containerfile, or the secret that pushes the image, in the pool's MachineOSConfig: oc get " +
			"machineosconfig")
		p.Report(f)
	}
}

// citeFailedBuild adds what the build, the pool and the builder say. The most exact error becomes f.Text.
func citeFailedBuild(p *diagnose.Pass, f *diagnose.Finding, poolName string) {
	build := newestBuilds(p)[poolName]
	if failed := facts.Conditions(p, build).Get("Failed"); failed.Is(index.True) {
		f.About(build.Ref)
		f.During(failed.Since, 0)
		f.CiteCondition(failed, "%s is Failed%s", build.Short(), p.Since(failed.Since))
		f.Text = failed.Message
	} else if build != nil {
		return // the pool's condition stays until the new build has succeeded
	}
	if pool := p.Pool(poolName); pool != nil && pool.Conditions.Get("ImageBuildDegraded").Is(index.True) {
		degraded := pool.Conditions.Get("ImageBuildDegraded")
		name := message.Capture(namedBuild, degraded.Message)
		f.About(index.Ref{Group: pool.Group, Kind: "MachineOSBuild", Name: name})
		f.During(degraded.Since, 0)
		f.CiteCondition(degraded, "%s is ImageBuildDegraded", pool.Short())
		parts := namedBuild.Split(degraded.Message, 2)
		f.Text = parts[len(parts)-1]
	}
	if len(f.Subjects) == 0 {
		return
	}
	builder := "build-" + f.Subjects[0].Name
	for _, e := range slices.Backward(p.From(index.SourceLog)) {
		if e.Severity == index.Error && e.Object.Namespace == facts.MCONamespace &&
			strings.HasPrefix(e.Object.Name, builder) {
			f.Cite(e, "The builder's last error")
			f.Text = e.Message
			return
		}
	}
}
