package rules_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	. "inquest/internal/testing/testkit"
)

func TestHealthyPlatformsShowOnlyManagedFields(t *testing.T) {
	const metal = ".ci-ln-xj8t7ct-86010.origin-ci-int-aws.dev.rhcloud.com"
	for name, want := range map[string]map[string]any{
		"aws-4.8": {"CertificateSigningRequest": map[string]int{"ip-10-0-195-177.ec2.internal": 3}},
		"metal-4.9": {
			"CertificateSigningRequest": map[string]int{"master-0" + metal: 3, "master-1" + metal: 3},
			"Job":                       map[string]int{"master-1" + metal: 2},
		},
	} {
		got := map[string]any{}
		for _, f := range ruletest.Diagnose(t, Index(t, SampleFiles(t, name))).Findings {
			if kind, _ := f.Facts["kind"].(string); f.Severity > diagnose.Info && f.Subjects[0].Namespace != "cfe-test-namespace" {
				Equal(t, "rule", f.Rule, "managed-fields")
				Equal(t, "the approver is blamed for a "+kind, strings.Contains(ruletest.Whole(f), "approver"), kind == "CertificateSigningRequest")
				got[kind] = f.Facts["byNode"]
			}
		}
		Equal(t, name, got, want)
	}
}

func TestUpgradeDumps(t *testing.T) {
	const critical, warning = "  critical operator-degraded", "  warning operator-degraded"
	for name, want := range map[string][]string{
		"4.14-degraded":        {"critical node-not-ready", critical, "    critical upgrade-stalled", critical, critical, warning, warning},
		"4.16-drain-blocked":   {"critical drain-blocked", critical, "    critical upgrade-stalled", "warning node-not-ready"},
		"4.15-mco-unavailable": {"critical operator-degraded", "warning alert-firing"},
		"4.14-three-pools":     nil, "4.16-compact": nil, "4.15-early": nil, "4.14-idle": nil,
	} {
		t.Run(name, func(t *testing.T) {
			d := ruletest.Diagnose(t, Dump(t, name))
			Equal(t, "findings", ruletest.Outline(d), want)
			Equal(t, "absent data is reported", d.Findings[len(d.Findings)-1].Rule, "gather-incomplete")
			Equal(t, "an update is in flight", d.Progress != nil, name != "4.14-idle")
			errors := objectsInError(t, name)
			Equal(t, "oc reports errors", len(errors) > 0, want != nil)
			for _, object := range errors {
				Equal(t, "a finding covers "+object, slices.ContainsFunc(d.Findings, func(f *diagnose.Finding) bool {
					return f.Severity > diagnose.Info && slices.ContainsFunc(f.Subjects, func(r index.Ref) bool { return r.Name == object })
				}), true)
			}
			if name == "4.16-drain-blocked" {
				Equal(t, "nodes", len(d.Findings[0].Facts["nodes"].([]string)), 7)
			}
		})
	}
}

// objectsInError reads the objects of the Errors in what oc adm upgrade status says of a dump.
func objectsInError(t *testing.T, dump string) (names []string) {
	status, err := os.ReadFile(SamplePath(t, "upgrades/"+dump+".oc-status.txt"))
	Must(t, err)
	for _, message := range strings.Split(string(status), "Message: ")[1:] {
		_, resources, _ := strings.Cut(message, "Resources:")
		if words := strings.Fields(resources); strings.Contains(strings.Join(strings.Fields(message), " "), "Level: Error") {
			names = append(names, words[1])
		}
	}
	return names
}

func TestFaultsOverARealSample(t *testing.T) {
	folder := Folder(t, SampleFiles(t, "aws-4.8"))
	base, err := demo.ReadBase(os.DirFS(folder))
	Must(t, err)
	scanned := Scanned(t, folder)
	cases := [][]string{
		{
			"node-not-ready",
			"image-pull",
		},
		{"stale-machineconfig", "etcd-slow"},
		{"drain-blocked", "ingress-certificate"},
		{"missing-config-field", "config-drift"},
		{"write-loop", "csr-pending"},
		{"false-alarm", "webhook-blocking"},
		{"revision-stuck", "node-pressure"},
		{"ingress-unreachable", "oom-killed"},
		{"upgrade-refused", "crash-loop"},
		{"cert-expired", "render-failed"},
	}
	for _, s := range demo.Scenarios() {
		if s.Name != "managed-fields" { // the sample has it already
			cases = append(cases, []string{s.Name})
		}
	}
	for _, names := range cases {
		t.Run(strings.Join(names, "+"), func(t *testing.T) {
			c := base.Overlay(time.Date(2021, 8, 3, 13, 30, 0, 0, time.UTC))
			want := []string{"managed-fields"}
			for _, name := range names {
				s, _ := demo.Find(name)
				s.Fault(c)
				want = append(want, s.Rule)
			}
			got := ruletest.Roots(ruletest.Diagnose(t, Open(t, index.Options{Now: index.TimeOf(c.Now), Plan: scanned}, folder, Folder(t, c.Files()))))
			Equal(t, "root causes", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
		})
	}
}
