package tui

import (
	"testing"

	"inquest/internal/testing/sketch"
	"inquest/internal/testing/testkit"
)

func TestTheCulpritOpensAtItsField(t *testing.T) {
	d := drive(t, testkit.Index(t, sketch.Cluster(`
		App shop/web: {container: {envFrom: [{configMapRef: {name: flags}}]}, crashing: "fatal: cannot use turbo"}
		ConfigMap shop/flags:
			data: {MODE: turbo}
			metadata: {managedFields: [{manager: kubectl-edit, time: 52m ago, fieldsV1: {"f:data": {"f:MODE": {}}}}]}`).Files()), 80, 24)
	d.shows("Cause  cm/flags -n shop: data.MODE = turbo", "kubectl-edit")
	d.press("a").shows("Within 15m").press("esc")
	d.press("enter").chosen("data.MODE").press("enter").chosen("MODE: turbo").press("esc")

	f := d.findings.finding()
	rival := *f.Culprit
	rival.Path, rival.Value = "data.COLOUR", "purple"
	f.Rivals = append(f.Rivals[:0], rival)
	d.lacks("data.COLOUR").press("r").chosen("data.COLOUR = purple").press("r").lacks("data.COLOUR")
}
