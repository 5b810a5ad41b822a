package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/prose"
)

var renderedConfigMissing = &Rule{
	ID:      "rendered-config-missing",
	Summary: "Nodes depend on a rendered config that does not exist",
	LooksFor: "Nodes that report their rendered config as not found, or whose current or desired config is not among the " +
		"MachineConfigs although those of their pool were collected.",
	Ignores: "Archives in which MachineConfigs were not collected, or only in part.",
	run:     findMissingConfigs,
}

func findMissingConfigs(p *pass) {
	failures := p.failuresOf(missingConfigFailure)
	var missing []string
	for _, failure := range failures {
		missing = appendNew(missing, capture(missingConfig, failure.text))
	}
	for _, n := range p.Nodes {
		if !p.configsCollected(p.Pool(n.Pool)) || slices.ContainsFunc(failures, func(f nodeFailure) bool { return f.node == n.Name }) {
			continue
		}
		for _, key := range []string{"desiredConfig", "currentConfig"} {
			if field := p.annotation(n.Object, key); field.Text() != "" && p.Object(configRef(field.Text())) == nil {
				missing = appendNew(missing, field.Text())
				failures = append(failures, nodeFailure{node: n.Name, pool: n.Pool,
					evidence: Evidence{Note: n.Short() + " has as its " + key, Quote: field.Text(), Origin: n.Origin.At(field)}})
				break
			}
		}
	}
	if len(failures) == 0 {
		return
	}
	f := p.fromFailures(failures)
	nodes := f.names("Node")
	for _, name := range missing {
		f.about(configRef(name))
	}
	f.Title = capitalized(subjectAnd(nodes, "node", "wants ", "want ")) + prose.List(missing) + ", which does not exist"
	f.Facts = Facts{"nodes": nodes, "missing": missing}
	young := len(p.Nodes) > 0 && !slices.ContainsFunc(p.Nodes, func(n *index.Node) bool { return p.lasted(n.Created, 6*time.Hour) })
	pool := p.Pool(failures[0].pool)
	neverReached := pool == nil && young || pool != nil && pool.CurrentConfig == ""
	if neverReached || says(f.text, "bootstrap") || p.update != nil && len(p.Cluster.History) == 1 {
		f.Severity = Critical
		p.explainBootstrapMismatch(f)
	} else {
		f.explain("The daemon needs that config to check the node and to plan any update. It was probably deleted while still in use.")
		f.advise("The node keeps a copy, from which it can be created again: oc debug node/%s -- chroot /host cat /etc/machine-config-daemon/currentconfig",
			nodes[0])
	}
	p.report(f)
}

// configsCollected reports whether the archive has everything that the pool itself names. Of
// a pool that has never reached any config, the one that it is meant to reach is enough.
func (p *pass) configsCollected(pool *index.Pool) bool {
	if pool != nil && pool.CurrentConfig == "" && p.Object(configRef(pool.DesiredConfig)) != nil {
		return true
	}
	return pool != nil && len(pool.Sources) > 0 && !slices.ContainsFunc(append([]string{pool.DesiredConfig}, pool.Sources...), func(name string) bool {
		return p.Object(configRef(name)) == nil
	})
}

func (p *pass) explainBootstrapMismatch(f *Finding) {
	f.explain("The nodes were installed from a config that the bootstrap machine rendered, and the cluster then rendered a different one.")
	var suspects []string
	for _, o := range p.present("MachineConfig") {
		role := p.decode(o).Get("metadata", "labels", mcoPrefix+"role")
		fromInstaller := strings.HasSuffix(o.Name, "-ssh") || strings.HasPrefix(o.Name, "99-installer-")
		if p.annotation(o, controllerVersion) == nil && !fromInstaller && !strings.HasPrefix(o.Name, "rendered-") &&
			(role == nil || f.listed[poolRef(role.Text())]) {
			suspects = append(suspects, o.Name)
			f.citeField(o, p.decode(o).Get("metadata", "name"), "A hand-made MachineConfig")
		}
	}
	f.Facts["suspects"] = append([]string{}, suspects...)
	f.explain("The suspects are the hand-made MachineConfigs, %s.",
		cmp.Or(prose.List(suspects), "of which the archive has none, and settings changed during the install, such as the proxy"))
	f.advise("Compare /etc/mcs-machine-config-content.json on a node with the pool's rendered config: oc get mc")
	f.advise("Mend the manifest that renders differently, and install again.")
}
