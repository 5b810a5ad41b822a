package show

import (
	"cmp"
	"time"

	"inquest/index"
	"inquest/internal/base/prose"
)

var machinesTopic = &Topic{
	Name:    "machines",
	Answers: "machine sets, and each machine with its phase, node and error",
	run:     showMachines,
}

type machineSet struct {
	about
	Name    string `show:"name"`
	Desired int    `show:"desired"`
	Ready   int    `show:"ready"`
	Problem string `show:"problem"`
}

type machine struct {
	about
	Name    string         `show:"name"`
	Phase   string         `show:"phase"`
	Type    string         `show:"type"`
	Zone    string         `show:"zone"`
	Age     *time.Duration `show:"age"`
	Node    string         `show:"node"`
	Problem string         `show:"problem"`
}

func showMachines(p *pass) {
	var sets []machineSet
	for _, it := range p.items("machinesets.machine.openshift.io") {
		row := machineSet{
			about: aboutObject(it.Object), Name: it.Name, Desired: it.Int("spec", "replicas"), Ready: it.Int("status", "readyReplicas"),
			Problem: it.Text("status", "errorMessage"),
		}
		if row.Ready < row.Desired {
			row.severity = index.Warning
		}
		sets = append(sets, row)
	}
	var rows []machine
	var others []string
	unknown := 0
	for _, it := range p.items("machines.machine.openshift.io") {
		row := machine{
			about: aboutObject(it.Object), Name: it.Name, Phase: cmp.Or(it.Text("status", "phase"), "Unknown"), Age: between(it.Created, p.Now),
			Type: it.Labels()["machine.openshift.io/instance-type"], Zone: it.Labels()["machine.openshift.io/zone"], Node: it.Text("status", "nodeRef", "name"),
		}
		if it.Get("status", "phase") == nil {
			unknown++
		} else if row.Phase != "Running" {
			row.severity, row.Problem = index.Warning, cmp.Or(it.Text("status", "errorMessage"), p.graph().Health(it.Ref).Message)
			others = append(others, it.Name)
		}
		if row.Phase == "Failed" {
			row.severity = index.Error
		}
		rows = append(rows, row)
	}
	if table := addTable(p, "sets", "Machine sets", sets); len(sets) == 0 && !p.listed("machinesets.machine.openshift.io") {
		table.Missing = "no MachineSets were collected"
	}
	switch table := addTable(p, "machines", "Machines", rows); {
	case unknown > 0:
		p.say("The phase of %d of %s is not known.", unknown, prose.Count(len(rows), "machine"))
	case len(others) > 0:
		p.say("%d of %s running; not %s.", len(rows)-len(others), prose.Count(len(rows), "machine"), prose.List(others))
	case len(rows) > 0:
		p.say("%d of %s running.", len(rows), prose.Count(len(rows), "machine"))
	case !p.listed("machines.machine.openshift.io"):
		table.Missing = "no Machines were collected"
	}
}
