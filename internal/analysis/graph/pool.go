package graph

import (
	"slices"

	"inquest/index"
	"inquest/internal/kube"
)

func poolHealth(g *Graph, o *index.Object) Health {
	pool := g.Index.Pool(o.Name)
	if pool == nil {
		return Health{}
	}
	for _, conditionType := range []string{"RenderDegraded", "NodeDegraded", "ImageBuildDegraded",
		"PinnedImageSetsDegraded", "Degraded"} {
		if c := pool.Conditions.Get(conditionType); c.Is(index.True) {
			h := g.clock.await(fromCondition(c, Degraded))
			if updating := pool.Conditions.Get("Updating"); updating.Is(index.True) {
				h.Earliest = min(h.Earliest, updating.Since)
			}
			return h
		}
	}
	h := Health{State: Healthy}
	if c := pool.Conditions.Get("Updating"); c.Is(index.True) {
		h = fromCondition(c, Updating)
		h.State, h.Since = Progressing, 0 // whatever holds it up may have begun at any time since
	}
	for _, node := range pool.Nodes {
		if down := g.Health(node.Ref); down.State == Failed {
			return Health{State: Failed, Earliest: down.Earliest, Problem: PoolNodeDown, Latent: true}
		}
	}
	return h
}

func poolNeeds(n *needList) {
	pool := n.Index.Pool(n.from.Name)
	if pool == nil {
		return
	}
	// A pool that cannot render has its fault in its configuration, whatever its nodes do.
	cannotRender := pool.Conditions.Get("RenderDegraded").Is(index.True)
	for _, node := range pool.Nodes {
		n.add(node.Ref, "includes", n.value.Get("spec", "nodeSelector")).Irrelevant = cannotRender
	}
	configuration := n.value.Get("spec", "configuration")
	for _, name := range slices.Concat([]string{pool.DesiredConfig}, pool.Sources) {
		config := index.RefTo("MachineConfig", "", name)
		n.add(config, "is configured by", configuration).Irrelevant = n.Health(config).State == Missing &&
			name != pool.DesiredConfig
	}
	for _, kind := range []string{"KubeletConfig", "ContainerRuntimeConfig"} {
		for _, generator := range n.all(machineConfigGroup, kind) {
			if selector := n.Value(generator).Get("spec", "machineConfigPoolSelector"); selector != nil &&
				kube.Selects(selector, LabelsOf(n.Graph, n.from)) {
				n.infer(generator, "is configured by", Certain).Irrelevant = !cannotRender
			}
		}
	}
	for _, build := range n.all(machineConfigGroup, "MachineOSBuild") {
		if LabelsOf(n.Graph, build).Text("machineconfiguration.openshift.io/target-machine-config-pool") == pool.Name {
			n.infer(build, "gets its image from", Certain).Irrelevant = n.Health(build).Latent
		}
	}
}

// machineConfigNeeds adds what generated a MachineConfig.
func machineConfigNeeds(n *needList) {
	if o := n.Object(n.from); o != nil && o.Owner != nil && o.Owner.Kind != "MachineConfigPool" &&
		o.Owner.Kind != "ControllerConfig" {
		n.add(*o.Owner, "is generated from", n.value.Get("metadata", "ownerReferences"))
	}
}
