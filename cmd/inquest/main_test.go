package main

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unicode"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"inquest/index"
	"inquest/internal/casefile/mask"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

func TestMain(m *testing.M) {
	testscript.Main(isolated{m}, map[string]func(){"inquest": main})
}

// isolated keeps the current archive of whoever runs the tests out of them, bounds their memory, and removes the samples that they unpack.
type isolated struct{ *testing.M }

func (m isolated) Run() int {
	if err := os.Setenv("XDG_CACHE_HOME", filepath.Join(os.DevNull, "no-cache")); err != nil {
		return 1
	}
	// Most tests have so small a heap that the default collects all the time, and those of samples would double theirs.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(750 << 20)
	var err error
	if unpackedSamples, err = os.MkdirTemp("", "samples"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(unpackedSamples)
	return m.M.Run()
}

var (
	unpackedSamples string
	usedSamples     = map[string]bool{}
)

// sampleFolder returns a sample as a folder, which all tests share and none may change. It is not for parallel tests.
func sampleFolder(t *testing.T, name string) string {
	t.Helper()
	folder := filepath.Join(unpackedSamples, name)
	if _, err := os.Stat(folder); err != nil {
		Must(t, SampleFiles(t, name).WriteFolder(folder+".part"))
		Must(t, os.Rename(folder+".part", folder))
	}
	return folder
}

// usedSample is sampleFolder with the sample in the cache, so that commands need not parse it again.
// TestTheCacheChangesNoAnswerOnTheSamples shows that their answers are the same.
func usedSample(t *testing.T, name string) string {
	t.Helper()
	folder := sampleFolder(t, name)
	t.Setenv("XDG_CACHE_HOME", filepath.Join(unpackedSamples, "cache"))
	if !usedSamples[name] {
		output(t, "use", folder)
		usedSamples[name] = true
	}
	return folder
}

type result struct {
	stdout, stderr string
	code           int
}

func inquest(t *testing.T, stdin []byte, args ...string) result {
	var stdout, stderr strings.Builder
	code := run(t.Context(), args, bytes.NewReader(stdin), &stdout, &stderr)
	return result{stdout.String(), stderr.String(), code}
}

// output runs a command that must succeed.
func output(t *testing.T, args ...string) string {
	t.Helper()
	r := inquest(t, nil, args...)
	if r.code != 0 {
		t.Fatalf("%v: exit %d: %s", args, r.code, r.stderr)
	}
	return r.stdout
}

// caseFiles writes the archives that scripts, docs and examples refer to.
func caseFiles(t *testing.T, dir string) {
	buildCaseArchives.Do(func() { caseArchives = newCaseArchives(t) })
	Must(t, caseArchives.WriteFolder(dir))
}

var (
	buildCaseArchives sync.Once
	caseArchives      demo.Files
)

func newCaseArchives(t *testing.T) demo.Files {
	audited := Scenario(t, "A", 0)
	audited.AuditCertificateFight()
	current := Scenario(t, "C", 0)
	s, _ := demo.Find("E")
	s.Fault(current)
	current.Log(current.Pod("openshift-etcd", "etcd-master-0", ""), "W", current.Ago(9), "dial: Connection refused")
	archives := demo.Files{}
	for name, c := range map[string]*demo.Cluster{"must-gather": current, "before": demo.New(0, "4.12.2"), "audit": audited} {
		archives[name+".tar.gz"] = Gzip(t, Tar(t, c.Files()))
	}
	return archives
}

// TestScripts adds the command "exits N ARGS...", which runs inquest and checks its exit code.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:   InProject("testdata/scripts"),
		Setup: func(env *testscript.Env) error { caseFiles(t, env.WorkDir); return nil },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": func(ts *testscript.TestScript, _ bool, args []string) {
			got := "exit status 0"
			if err := ts.Exec("inquest", args[1:]...); err != nil {
				got = err.Error()
			}
			if got != "exit status "+args[0] {
				ts.Fatalf("got %s, want %s", got, args[0])
			}
		}},
	})
}

func TestJSONMatchesTheSchema(t *testing.T) {
	Long(t)
	compiler := jsonschema.NewCompiler()
	check := func(part string, args ...string) {
		t.Helper()
		schema, err := compiler.Compile(InProject("docs/inquest.schema.json") + part)
		Must(t, err)
		doc, err := jsonschema.UnmarshalJSON(strings.NewReader(inquest(t, nil, args...).stdout))
		Must(t, err)
		if err := schema.Validate(doc); err != nil {
			t.Errorf("%v: %.2000v", args, err)
		}
	}
	for _, s := range demo.Scenarios() {
		c := s.Build(1)
		c.AuditCertificateFight()
		files := c.Files()
		files["bad.yaml"] = []byte("a: b: c")
		check("", "export", File(t, "a.tar", Tar(t, files)))
	}
	path := Folder(t, Scenario(t, "A", 0).Files())
	var entries []struct{ ID string }
	Must(t, json.Unmarshal([]byte(output(t, "timeline", path, "-o", "json")), &entries))
	check("", "diagnose", path, "-o", "json")
	check("#/$defs/entries", "timeline", path, "-o", "json")
	check("#/$defs/entries", "timeline", path, "-o", "json", "-q", "nothing-has-this")
	check("#/$defs/related", "related", path, entries[len(entries)-9].ID, "-o", "json")
	for name := range Dumps {
		check("", "export", SamplePath(t, "upgrades/"+name))
	}
	check("", "export", usedSample(t, "metal-4.9"))
}

func TestCutsAndFlipsNeverPassForWhole(t *testing.T) {
	Long(t)
	files := Scenario(t, "C", 0).Files()
	plain := Tar(t, files)
	want := inquest(t, plain, "timeline", "-").stdout
	rng := rand.New(rand.NewPCG(7, 7))
	check := func(what string, damaged []byte) {
		r := inquest(t, damaged, "timeline", "-")
		if r.code == 0 && r.stdout != want || r.code != 0 && (r.code != exitFailed && r.code != exitDamaged || r.stderr == "") {
			t.Errorf("%s: exit %d, %d of %d bytes, and %q", what, r.code, len(r.stdout), len(want), r.stderr)
		}
	}
	packed, zipped := Gzip(t, plain), Zip(t, files, 0)
	for i := range 200 {
		at := rng.IntN(len(packed))
		check(fmt.Sprint("tar.gz cut at ", at), packed[:at])
		flipped, at := slices.Clone(packed), rng.IntN(len(packed))
		flipped[at] ^= byte(1 + rng.IntN(255))
		check(fmt.Sprint("tar.gz flipped at ", at), flipped)
		if i%4 == 0 {
			check("a plain tar cut at a block", plain[:rng.IntN(len(plain)/512)*512])
			check("a cut zip", zipped[:rng.IntN(len(zipped))])
		}
	}
	r := inquest(t, packed[:len(packed)*9/10], "diagnose", "-")
	Equal(t, "most of an archive still gives the root cause", r.code == exitDamaged && strings.Contains(r.stdout, "left behind"), true)
}

// citeCanaries writes a rule that quotes the log lines with a planted credential.
func citeCanaries(t *testing.T) string {
	return File(t, "rules.yaml", []byte("- {id: raw, severity: info, title: t, query: 'source:log CANARY0'}"))
}

// sharedOutputs runs every command whose output is made to be passed on.
func sharedOutputs(t *testing.T, path, other string, flags ...string) map[string]string {
	outputs, dir := map[string]string{}, t.TempDir()
	everything := citeCanaries(t)
	var entries []struct{ ID string }
	Must(t, json.Unmarshal([]byte(output(t, "timeline", path, "-o", "json", "-q", "sev:error")), &entries))
	for _, args := range [][]string{
		{"diagnose", path, "--all", "--rules", everything}, {"timeline", path}, {"related", path, entries[len(entries)-1].ID}, {"export", path, "--rules", everything},
		{"export", path, "-o", "intervals"}, {"report", path, "--out", "-"}, {"diff", other, path}, {"diff", path, other, "-o", "json"},
		{"diff", path, "mc/00-worker", "mc/01-worker-kubelet"},
	} {
		outputs[strings.Join(args, " ")] = output(t, append(args, flags...)...)
	}
	var line outcome
	Must(t, json.Unmarshal([]byte(output(t, append([]string{"batch", "--out-dir", dir, path}, flags...)...)), &line))
	export, err := os.ReadFile(line.Out)
	Must(t, err)
	outputs["batch"] = string(export)
	return outputs
}

func TestNoCanaryLeaks(t *testing.T) {
	forms := []string{"CANARY0"}
	for offset := range 3 { // in base64, at each alignment
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(strings.Repeat("x", offset) + "CANARY0"))[min(offset*2, 3):8+offset])
	}
	aws, metal := usedSample(t, Samples[0]), usedSample(t, Samples[1])
	for _, pair := range [][2]string{{aws, metal}, {metal, aws}} {
		for command, out := range sharedOutputs(t, pair[0], pair[1]) {
			for _, form := range forms {
				if i := strings.Index(out, form); i >= 0 {
					t.Errorf("%s leaks: %s", command, out[max(i-100, 0):min(i+60, len(out))])
				}
			}
		}
	}
	Equal(t, "--show-secrets shows one", strings.Contains(output(t, "export", aws, "--rules", citeCanaries(t), "--show-secrets"), "CANARY0"), true)
	for _, folder := range []string{aws, metal} { // and, whether or not any command prints it today, no line of any file gets past the masker
		masker, lines := mask.New(Open(t, index.Options{}, folder)), 0
		for name, content := range SampleFiles(t, map[string]string{aws: Samples[0], metal: Samples[1]}[folder]) {
			if !bytes.Contains(content, []byte("CANARY0")) || bytes.Contains(content, []byte("PRIVATE KEY")) {
				continue
			}
			for line := range strings.Lines(string(content)) {
				if strings.Contains(line, "CANARY0") {
					lines++
					Equal(t, name+" leaks "+line[:min(len(line), 80)], strings.Contains(masker.Mask(line), "CANARY0"), false)
				}
			}
		}
		Equal(t, "lines with a canary were found", lines > 5, true)
	}
}

func TestControlCharactersAreSpeltOut(t *testing.T) {
	const hostile = "\x1b]0;owned\a\u009b2J\u202e\r"
	c := Scenario(t, "C", 0)
	c.Degrade("dns", 1, "R"+hostile, "message "+hostile)
	c.Log(c.AddPod("ns", "pod\x1b[1m", "c\x1b", "node\x1b", c.Ago(9)), "E", c.Ago(0.5), "line "+hostile)
	path := File(t, "a.tar", Tar(t, c.Files()))
	outputs := sharedOutputs(t, path, Folder(t, demo.New(0, "4.12.2").Files()))
	for _, args := range [][]string{
		{"get", path, "co,pods", "-o", "wide"}, {"get", path, "co", "-o", "json"}, {"get", path, "co", "-o", "jsonpath={..message}"}, {"get", path, "pods", "-o", "name"},
		{"grep", path, "line"}, {"grep", path, "line", "--count-by", "pattern"},
	} {
		outputs[strings.Join(args, " ")] = output(t, args...)
	}
	for _, command := range slices.Sorted(maps.Keys(outputs)) {
		if i := strings.IndexFunc(outputs[command], func(r rune) bool { return unicode.IsControl(r) && r != '\n' || r == '\u202e' }); i >= 0 {
			t.Errorf("%s prints %s", command, strconv.Quote(outputs[command][max(i-40, 0):i+1]))
		}
	}
}
