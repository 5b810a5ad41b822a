package readiness

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/custom"
)

// findRefusals finds what makes the cluster version operator refuse to start.
func (a *assessor) findRefusals() {
	if a.Cluster.Object == nil || len(a.Operators) == 0 {
		a.add(Obstacle{Check: NoState, Level: Risky})
	}
	if cv := a.Cluster.Object; a.Current != "" {
		switch step := a.target.compareMinor(a.current); {
		case step < 0 || a.target.patch >= 0 && a.target.compare(a.current) < 0:
			a.add(Obstacle{Check: Backward, Level: Blocked, Object: cv.Ref, Origin: cv.Origin})
		case step > 1:
			a.add(Obstacle{Check: Leap, Level: Risky, Object: cv.Ref, Origin: cv.Origin})
		}
	}
	a.findSettings()
	a.findGates()
	a.findOperatorLimits()
	for _, op := range a.Operators {
		a.addUpgradeable(op.Ref, op.Conditions.Get("Upgradeable"))
	}
	if a.Cluster.Object != nil {
		a.addUpgradeable(a.Cluster.Object.Ref, a.Cluster.Conditions.Get("Upgradeable"))
	}
}

// repeats has the reasons of Upgradeable=False that only repeat a check, by a part of their names.
var repeats = map[Check]string{
	AdminGate:     "AdminAckRequired",
	Override:      "ClusterVersionOverridesSet",
	FeatureSet:    "FeatureGates_",
	OperatorLimit: "IncompatibleOperatorsInstalled",
}

func (a *assessor) addUpgradeable(r index.Ref, c *index.Condition) {
	if !c.Is(index.False) || slices.ContainsFunc(a.Obstacles, func(o Obstacle) bool {
		isOfOperator := r.Kind == "ClusterVersion" && o.Check == NotUpgradeable && (c.Reason == o.Name || c.Reason == "ClusterOperatorsNotUpgradeable")
		return isOfOperator || repeats[o.Check] != "" && strings.HasPrefix(c.Reason, repeats[o.Check]) && !strings.Contains(c.Reason, "::")
	}) {
		return
	}
	a.add(Obstacle{Check: NotUpgradeable, Level: a.minor, Object: r, Origin: c.Origin, Name: c.Reason, Message: c.Message})
}

func (a *assessor) findSettings() {
	for _, s := range custom.Unsupported(a.g) {
		o := Obstacle{Check: Unsupported, Level: Risky, Object: s.Object, Origin: s.Origin, Name: s.Path.String(), Message: s.Unsupported}
		switch o.Name {
		case "spec.overrides":
			o.Check, o.Level = Override, Blocked
		case "spec.featureSet":
			o.Check, o.Level, o.Message = FeatureSet, a.minor, s.Path.Value().Text()
		case "spec.customNoUpgrade": // a part of the feature set
			continue
		}
		a.add(o)
	}
}

var (
	gates = index.RefTo("ConfigMap", "openshift-config-managed", "admin-gates")
	acks  = index.RefTo("ConfigMap", "openshift-config", "admin-acks")
)

// KnowsGates reports whether the archive would show a gate that is not acknowledged.
func KnowsGates(ix *index.Index) bool {
	has := func(r index.Ref) bool {
		return ix.Object(r) != nil || ix.Kind(r.Kind) != nil && ix.Collected(ix.Kind(r.Kind), r.Namespace)
	}
	return has(gates) && has(acks)
}

func (a *assessor) findGates() {
	if !KnowsGates(a.Index) {
		return
	}
	for _, gate := range a.g.Value(gates).Each("data") {
		if strings.HasPrefix(gate.Key(), fmt.Sprintf("ack-%d.%d-", a.current.major, a.current.minor)) && a.g.Value(acks).Text("data", gate.Key()) != "true" {
			a.add(Obstacle{Check: AdminGate, Level: a.minor, Object: gates, Origin: a.g.OriginOf(gates, gate), Name: gate.Key(), Message: gate.Text()})
		}
	}
}

func (a *assessor) findOperatorLimits() {
	if a.Target == "" || a.minor != Blocked {
		return
	}
	seen := map[string]bool{}
	for _, csv := range a.Called("clusterserviceversions") {
		labels, _ := csv.Metadata("labels") // what cannot be read is among the index's problems
		if labels.Get("olm.copiedFrom") != nil || seen[csv.Name] {
			continue
		}
		seen[csv.Name] = true
		annotations, _ := csv.Metadata("annotations")
		if limit := maxVersion(annotations); limit != "" {
			if last, ok := parseRelease(limit); ok && last.compareMinor(a.target) < 0 {
				a.add(Obstacle{Check: OperatorLimit, Level: Blocked, Object: csv.Ref, Origin: csv.Origin, Name: limit})
			}
		}
	}
}

// maxVersion reads olm.maxOpenShiftVersion from the properties that OLM has resolved, or else from those that the author wrote.
func maxVersion(annotations *index.Value) string {
	var list struct {
		Properties []struct {
			Type  string
			Value json.RawMessage // a number too, and 4.10 is not 4.1
		}
	}
	text := cmp.Or(annotations.Text("operatorframework.io/properties"), `{"properties":`+annotations.Text("olm.properties")+"}")
	if json.Unmarshal([]byte(text), &list) != nil {
		return ""
	}
	for _, property := range list.Properties {
		if property.Type == "olm.maxOpenShiftVersion" {
			return strings.Trim(string(property.Value), `"`)
		}
	}
	return ""
}
