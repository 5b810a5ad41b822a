package demo

import (
	"cmp"
	"slices"
	"strings"
)

// A Scenario is a fault, and a healthy situation that looks like it.
type Scenario struct {
	Name string
	// Rule is the rule that should report the root cause. It defaults to Name.
	Rule string
	// Incident is the letter of a founding incident, or "".
	Incident string
	Story    string
	// Version is the release that the cluster runs before the fault.
	Version string

	Fault, LookAlike func(*Cluster)
}

// Scenarios returns the founding incidents, and then the everyday faults.
func Scenarios() []Scenario {
	all := slices.Concat(incidents, updateFaults, configFaults, nodeFaults, podFaults, serviceFaults, compoundFaults,
		imageFaults)
	for i := range all {
		all[i].Rule, all[i].Version = cmp.Or(all[i].Rule, all[i].Name), cmp.Or(all[i].Version, "4.14.8")
	}
	return all
}

// Find returns the scenario of a name or an incident's letter.
func Find(name string) (Scenario, bool) {
	for _, s := range Scenarios() {
		if name != "" && (s.Name == name || strings.EqualFold(s.Incident,
			strings.TrimPrefix(strings.ToLower(name), "incident-"))) {
			return s, true
		}
	}
	return Scenario{}, false
}

// Build returns a cluster with the fault.
func (s Scenario) Build(seed uint64) *Cluster {
	c := New(seed, s.Version)
	s.Fault(c)
	return c
}
