package pool

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// RenderedConfigMissing is the rule rendered-config-missing.
var RenderedConfigMissing = &diagnose.Rule{
	ID:      "rendered-config-missing",
	Summary: "Nodes depend on a rendered config that does not exist",
	LooksFor: "Nodes that report their rendered config as not found, or whose current or desired config is not among the " +
		"MachineConfigs although those of their pool were collected.",
	Ignores: []string{
		"Archives in which MachineConfigs were not collected, or only in part.",
		"The first 10 minutes during an install, when nodes are up before the controller has rendered their config.",
	},
	Role:   diagnose.Role{Breaks: diagnose.Kinds("MachineConfigPool", "MachineConfig"), Follows: diagnose.NoKind},
	Blames: diagnose.Blame("MachineConfig", "", 1, "nodes want it, and it does not exist"),
	Run:    findMissingConfigs,
}

func findMissingConfigs(p *diagnose.Pass) {
	failures := failuresOf(p, missingConfigFailure)
	var missing []string
	for _, failure := range failures {
		missing = collect.AppendNew(missing, message.Capture(missingConfig, failure.text))
	}
	reporting := nodesOf(failures)
	collected := map[string]bool{}
	for _, pool := range p.Pools {
		collected[pool.Name] = configsCollected(p, pool)
	}
	for _, n := range p.Nodes {
		if !collected[n.Pool] || reporting[n.Name] || facts.Settling(p, max(n.Created, degradedSince(p.Pool(n.Pool)))) {
			continue
		}
		for _, key := range []string{"desiredConfig", "currentConfig"} {
			if field := facts.MCOAnnotation(p, n.Object, key); field.Text() != "" &&
				p.Object(facts.ConfigRef(field.Text())) == nil {
				missing = collect.AppendNew(missing, field.Text())
				failures = append(failures, nodeFailure{
					node: n.Name,
					pool: n.Pool,
					evidence: graph.Evidence{
						Note:   n.Short() + " has as its " + key,
						Quote:  field.Text(),
						Origin: n.Origin.At(field),
					},
				})
				break
			}
		}
	}
	if len(failures) == 0 {
		return
	}
	f := fromFailures(p, failures)
	nodes := f.Names("Node")
	for _, name := range missing {
		f.About(facts.ConfigRef(name))
	}
	f.Title = prose.Capitalized(prose.Subject(nodes, "node", "wants ", "want ")) + prose.List(missing) +
		", which does not exist"
	facts.BlameFirst(f, "MachineConfig")
	f.Facts = diagnose.Facts{"nodes": nodes, "missing": missing}
	young := len(p.Nodes) > 0 &&
		!slices.ContainsFunc(p.Nodes, func(n *index.Node) bool { return p.Lasted(n.Created, 6*time.Hour) })
	pool := p.Pool(failures[0].pool)
	neverReached := pool == nil && young || pool != nil && pool.CurrentConfig == ""
	if neverReached || message.HasAny(f.Text, "bootstrap") || p.Update != nil && len(p.Cluster.History) == 1 {
		f.Severity = diagnose.Critical
		explainBootstrapMismatch(p, f)
	} else {
		f.Explain("The daemon needs that config to check the node and to plan any update. It was probably deleted while " +
			"still in use.")
		f.Advise("The node keeps a copy, from which it can be created again: %s",
			shell.Command("oc debug node/%s -- chroot /host cat /etc/machine-config-daemon/currentconfig", nodes[0]))
	}
	p.Report(f)
}

// configsCollected reports whether the archive has everything that the pool itself names. Of
// a pool that has never reached any config, the one that it is meant to reach is enough.
func configsCollected(p *diagnose.Pass, pool *index.Pool) bool {
	if pool.CurrentConfig == "" && p.Object(facts.ConfigRef(pool.DesiredConfig)) != nil {
		return true
	}
	return len(pool.Sources) > 0 &&
		!slices.ContainsFunc(append([]string{pool.DesiredConfig}, pool.Sources...), func(name string) bool {
			return p.Object(facts.ConfigRef(name)) == nil
		})
}

func explainBootstrapMismatch(p *diagnose.Pass, f *diagnose.Finding) {
	f.Explain("The nodes were installed from a config that the bootstrap machine rendered, and the cluster then " +
		"rendered a different one.")
	var suspects []string
	for _, o := range p.Objects("MachineConfig") {
		role := p.Decode(o).Get("metadata", "labels", facts.MCOPrefix+"role")
		fromInstaller := strings.HasSuffix(o.Name, "-ssh") || strings.HasPrefix(o.Name, "99-installer-")
		if facts.MCOAnnotation(p, o, controllerVersion) == nil && !fromInstaller && !strings.HasPrefix(o.Name, "rendered-") &&
			(role == nil || f.IsAbout(facts.PoolRef(role.Text()))) {
			suspects = append(suspects, o.Name)
			f.CiteField(o, p.Decode(o).Get("metadata", "name"), "A hand-made MachineConfig")
		}
	}
	f.Facts["suspects"] = append([]string{}, suspects...)
	f.Explain("The suspects are the hand-made MachineConfigs, %s.",
		cmp.Or(prose.List(suspects), "of which the archive has none, and settings changed during the install, such "+
			"as the proxy"))
	if saved := savedBootstrapDiff(p); saved != "" {
		f.Advise("The archive has the difference between the two configs: %s", saved)
	} else {
		f.Advise("Compare /etc/mcs-machine-config-content.json on a node with the pool's rendered config: oc get mc")
	}
	f.Advise("Fix the manifest that renders differently, and install again.")
}

// savedBootstrapDiff returns the path of the file in which a degraded node's daemon compared the configs, or "".
func savedBootstrapDiff(p *diagnose.Pass) string {
	for _, a := range p.Archives {
		for _, file := range a.Files {
			if file.Size > 0 && strings.HasSuffix(file.Path, "/bootstrapconfigdiff") {
				return file.Path
			}
		}
	}
	return ""
}
