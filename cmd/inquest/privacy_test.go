package main

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"inquest/index"
	"inquest/internal/casefile/mask"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
	"inquest/internal/view/show"
)

// An outline is what masking and stand-ins must not change in an export.
type outline struct {
	Entries  []struct{ ID, Time, Source, Severity string }
	Findings []struct {
		ID, Rule, Severity string
		CausedBy           []string
	}
}

func outlineOf(t *testing.T, export string) (o outline) {
	Must(t, json.Unmarshal([]byte(export), &o))
	return o
}

func TestPlantedCredentialsReachNoOutput(t *testing.T) {
	for seed, name := range []string{"A", "C", "E"} {
		planted := func(seed int) string {
			c := Scenario(t, name, 0)
			PlantCredentials(c, uint64(seed))
			return File(t, "a.tar", Tar(t, c.Files()))
		}
		path, other := planted(seed), planted(seed+100)
		outputs := sharedOutputs(t, path, other)
		for _, args := range [][]string{
			{"diagnose", path, "-o", "json"},
			{"why", path, "pod/app"},
			{"why", path, "co/planted-" + demo.Word(seed), "-o", "json"},
			{"describe", path, "pods,co,mc,secrets"},
			{"notes", path},
			{"audit", path},
			{"audit", path, "-o", "ndjson"},
			{"audit", path, "--top", "user"},
			{"audit", path, "--top", "object"},
			{"diff", path, "mc/00-worker", "mc/99-planted"},
		} {
			outputs[strings.Join(args, " ")] = output(t, args...)
		}
		for _, topic := range show.Topics() {
			outputs["show "+topic.Name] = output(t, "show", path, topic.Name, "-o", "json")
		}
		for command, out := range outputs {
			NoPlanted(t, command, out)
		}
		Equal(t, "audit --show-secrets shows them", HasPlanted(output(t, "audit", path, "-o", "ndjson", "--show-secrets")), true)
		shown := output(t, "export", path, "--show-secrets")
		Equal(t, "--show-secrets shows them", HasPlanted(shown), true)
		Equal(t, "entries and findings", outlineOf(t, outputs["batch"]), outlineOf(t, shown))
	}
}

func TestDiffWithholdsPrivateFiles(t *testing.T) {
	var paths []string
	for seed := range uint64(2) {
		c := demo.New(0, "4.12.2")
		PlantCredentials(c, seed)
		paths = append(paths, File(t, "a.tar", Tar(t, c.Files())))
	}
	const want = "  mc/99-planted changed\n    file /etc/app.yaml:\n      only masked text differs\n    file /etc/luks/disk: changed\n"
	if got := output(t, "diff", paths[0], paths[1]); !strings.Contains(got, want) {
		t.Errorf("want\n%s\nin\n%s", want, got)
	}
	_, file, _ := strings.Cut(output(t, "diff", paths[0], paths[1], "--show-secrets"), "file /etc/luks/disk:\n")
	Equal(t, "--show-secrets shows the file", HasPlanted(file[:min(len(file), 60)]), true)
}

// identity lists what must not be found in anonymised output, without asking the anonymiser.
func identity(t *testing.T, ix *index.Index) []string {
	names := []string{ix.Cluster.ID, ix.Cluster.Name}
	for _, n := range ix.Nodes {
		host, _, _ := strings.Cut(n.Name, ".")
		if len(host) <= len("master-0") { // too short to tell from a hash, as in rendered-master-0d06
			host += "."
		}
		names = append(append(names, host), n.Addresses...)
	}
	v, err := ix.Object(index.Ref{Group: "config.openshift.io", Kind: "DNS", Name: "cluster"}).Decode()
	Must(t, err)
	for label := range strings.SplitSeq(v.Text("spec", "baseDomain"), ".") {
		if len(label) > len("com") {
			names = append(names, label[:min(len(label), 9)])
		}
	}
	return names
}

var ipv4 = regexp.MustCompile(`\b\d{1,3}\.\d{1,3}\.\d{1,3}\.\d{1,3}\b`)

func TestAnonymizedSamples(t *testing.T) {
	for _, sample := range Samples {
		path, keyPath := usedSample(t, sample), filepath.Join(t.TempDir(), "map.json")
		export := output(t, "export", path, "--anonymize-map", keyPath)
		Equal(t, "entries, findings and chains", outlineOf(t, export), outlineOf(t, output(t, "export", path)))

		ix := Open(t, index.Options{}, path)
		outputs := export + output(t, "report", path, "--out", "-", "--anonymize")
		for _, name := range append(identity(t, ix), path) {
			if i := strings.Index(outputs, name); i >= 0 {
				t.Errorf("%s is left in: %s", name, outputs[max(i-60, 0):i+60])
			}
		}
		for _, text := range ipv4.FindAllString(outputs, -1) {
			if address, err := netip.ParseAddr(text); err == nil && address.IsPrivate() {
				t.Fatalf("%s is left", text)
			}
		}

		var pairs []mask.Pair
		text, err := os.ReadFile(keyPath)
		Must(t, err)
		Must(t, json.Unmarshal(text, &pairs))
		standIns := map[string]string{}
		for _, p := range pairs {
			standIns[p.Original] = p.StandIn
		}
		for _, n := range ix.Nodes {
			host, _, _ := strings.Cut(n.Name, ".")
			Equal(t, host+" is seen to be a master", strings.HasPrefix(standIns[host], "master-"), n.IsMaster())
		}
	}
}

func TestEveryMaskedOutputIsAnonymized(t *testing.T) {
	c := Scenario(t, "C", 0)
	path, other := File(t, "a.tar", Tar(t, c.Files())), File(t, "b.tar", Tar(t, demo.New(0, "4.12.2").Files()))
	for command, out := range sharedOutputs(t, path, other, "--anonymize") {
		for _, node := range slices.Concat(c.Masters, c.Workers) {
			Equal(t, command+" names "+node, regexp.MustCompile(regexp.QuoteMeta(node)+`\b`).MatchString(out), false)
		}
	}
}

func TestFilesWithSecretsArePrivate(t *testing.T) {
	path, dir := File(t, "a.tar", Tar(t, demo.New(0, "4.12.2").Files())), t.TempDir()
	export, page, key := filepath.Join(dir, "a.json"), filepath.Join(dir, "a.html"), filepath.Join(dir, "map.json")
	output(t, "export", path, "--out", export, "--show-secrets", "--anonymize-map", key)
	output(t, "report", path, "--out", page, "--show-secrets")
	var line outcome
	Must(t, json.Unmarshal([]byte(output(t, "batch", "--out-dir", dir, path, "--show-secrets")), &line))
	for _, file := range []string{export, page, key, line.Out} {
		info, err := os.Stat(file)
		Must(t, err)
		Equal(t, file, fmt.Sprint(info.Mode()), "-rw-------")
	}
	Equal(t, "a map over the output", inquest(t, nil, "export", path, "--out", key, "--anonymize-map", key).code, exitUsage)
}
