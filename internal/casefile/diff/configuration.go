package diff

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/casefile"
)

// isConfiguration picks the objects that people change, as against those that controllers churn.
func isConfiguration(r index.Ref) bool {
	switch r.Kind {
	case "ClusterOperator", "MachineConfigNode", "ControllerConfig",
		"OperatorCondition", "InstallPlan", "ClusterServiceVersion":
		return false
	case "ConfigMap":
		return r.Namespace == "openshift-config" || strings.HasSuffix(r.Name, "monitoring-config")
	case "Secret":
		return r.Namespace == "openshift-config"
	case "MachineSet", "MachineHealthCheck", "ControlPlaneMachineSet",
		"StorageClass", "SecurityContextConstraints", "OAuthClient":
		return true
	}
	switch r.Group {
	case "config.openshift.io", "machineconfiguration.openshift.io", "admissionregistration.k8s.io", "operators.coreos.com":
		return true
	}
	return strings.HasSuffix(r.Group, "operator.openshift.io") && r.Group != "controlplane.operator.openshift.io"
}

// An inventory is the configuration of one gather, and the kinds of which it has any object.
type inventory struct {
	objects map[index.Ref]bool
	kinds   map[index.Ref]bool
}

func kindOf(r index.Ref) index.Ref { return index.Ref{Group: r.Group, Kind: r.Kind} }

func inventoryOf(c *casefile.Case) inventory {
	found := inventory{objects: map[index.Ref]bool{}, kinds: map[index.Ref]bool{}}
	for _, k := range c.Kinds() {
		for _, o := range c.OfKind(k) {
			found.kinds[kindOf(o.Ref)] = true
			if isConfiguration(o.Ref) {
				found.objects[o.Ref] = true
			}
		}
	}
	return found
}

func (d *Diff) compareConfiguration(before, after *casefile.Case) error {
	earlier, later := inventoryOf(before), inventoryOf(after)
	// A whole gather lacks a kind because the cluster does; loose files, because nobody asked for it.
	whole := len(before.Pods) > 0 && len(after.Pods) > 0
	for _, ref := range keysOf(earlier.objects, later.objects, index.Ref.Compare) {
		if inBoth := earlier.kinds[kindOf(ref)] && later.kinds[kindOf(ref)]; !whole && !inBoth {
			d.NotCompared = slices.Compact(append(d.NotCompared, ref.Kind))
			continue
		}
		was, is := earlier.objects[ref], later.objects[ref]
		var fields []Field
		if was && is {
			var err error
			if fields, err = compareObjects(before, ref, after, ref); err != nil {
				return err
			}
		}
		if change, differs := changeOf(ref, was, is, fields); differs {
			d.Objects = append(d.Objects, change)
		}
	}
	return nil
}
