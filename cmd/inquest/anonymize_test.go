package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"inquest/internal/casefile/mask"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

// customersFiles is a gather in which all that the customer named has "initech" or "swingline" in it.
func customersFiles(t *testing.T) demo.Files {
	c := Scenario(t, "C", 0)
	pod := c.AddPod("initech-pay", "swingline-0", "swingline", c.Workers[0], c.Ago(30))
	c.Crash(pod, c.Ago(20), 1, "Error", `x509: certificate of CN=Initech Root CA has expired; pulling image "quay.io/initech/swingline:1"`)
	c.Audit(c.Ago(3), `INITECH\rswingline`, "oc", "delete", c.Object("Secret", "initech-audited", "swingline-key"), 403)
	files := demo.Files{"Initech case/Swingline notes.yaml": []byte("kind: [\n")}
	for path, content := range c.Files() {
		files["Initech case/"+path] = content
	}
	return files
}

func namesNoCustomer(t *testing.T, what, text string) {
	t.Helper()
	for _, name := range []string{"initech", "swingline"} {
		if i := strings.Index(strings.ToLower(text), name); i >= 0 {
			t.Errorf("%s has: %s", what, text[max(i-60, 0):min(i+60, len(text))])
		}
	}
}

func TestAnonymizedOutputNamesNoCustomer(t *testing.T) {
	path := File(t, "InitechSwingline", Tar(t, customersFiles(t)))
	other := File(t, "Swingline.tar", Tar(t, customersFiles(t)))
	marks := File(t, "marks.json", []byte(`[{"version":2,"kind":"entry","gather":"InitechEarlier","note":"n","entry":{"id":"1111111111111111",`+
		`"object":{"kind":"Pod","namespace":"initechgone","name":"swinglinegone"},"message":"m","origin":{"file":"InitechOld/namespaces/a.log","line":1}}}]`))
	for _, args := range [][]string{
		{"diagnose", path, "--all"}, {"timeline", path, "--wide"}, {"report", path, "--out", "-", "--marks", marks}, {"diff", path, other},
		{"notes", path, "--marks", marks}, {"audit", path}, {"describe", path, "pod/swingline-0"}, {"why", path, "pod/swingline-0"},
		{"export", path}, {"notes", path, "--marks", marks, "-o", "json"}, {"audit", path, "-o", "ndjson"},
		{"batch", "--out-dir", t.TempDir(), path},
		{"batch", "--out-dir", t.TempDir(), other + ".gone"}, {"diagnose", other + ".gone"}, {"diagnose", path, "--with", other + ".gone"},
	} {
		command := strings.Join(args, " ")
		plain, r := inquest(t, nil, args...), inquest(t, nil, append(args, "--anonymize")...)
		Equal(t, command+" names the customer without the flag", strings.Contains(strings.ToLower(plain.stdout+plain.stderr), "swingline"), true)
		namesNoCustomer(t, command, r.stdout)
		namesNoCustomer(t, "stderr of "+command, r.stderr)
		Equal(t, "exit code of "+command, r.code, plain.code)
		Equal(t, "warnings of "+command, strings.Count(r.stderr, "\n"), strings.Count(plain.stderr, "\n"))
		Equal(t, command+" is JSON", json.Valid([]byte(r.stdout)), json.Valid([]byte(plain.stdout)))
	}
}

func TestTheErrorAboutSeveralClustersNamesNone(t *testing.T) {
	files := demo.Files{}
	for folder, id := range map[string]string{"Initech": "5c1f1e0a-8d1b-4c58-9f55-3b7d0c2a9e41", "Swingline": "5c1f1e0a-8d1b-4c58-9f55-3b7d0c2a9e42"} {
		files[folder+"/cluster-scoped-resources/config.openshift.io/clusterversions/version.yaml"] =
			[]byte("{apiVersion: config.openshift.io/v1, kind: ClusterVersion, metadata: {name: version}, spec: {clusterID: " + id + "}}")
	}
	r := inquest(t, nil, "diagnose", Folder(t, files), "--anonymize")
	namesNoCustomer(t, "stderr", r.stderr)
	Equal(t, r.stderr+" has the advice, and an id", []bool{strings.Contains(r.stderr, "--root"), strings.Contains(r.stderr, "5c1f1e0a")}, []bool{true, false})
}

func TestAMapOfTheReleaseStillHolds(t *testing.T) {
	read := func(path string) (pairs []mask.Pair) {
		f, err := os.Open(path)
		Must(t, err)
		defer f.Close()
		decoder := json.NewDecoder(f)
		decoder.DisallowUnknownFields()
		Must(t, decoder.Decode(&pairs))
		return pairs
	}
	released, path := read(InProject("testdata/maps/78b9f9f.json")), filepath.Join(t.TempDir(), "map.json")
	Equal(t, "pairs", len(released), 11)
	t.Chdir(InProject("testdata/releases/eab25fd"))
	output(t, "export", "demo.tar.gz", "--anonymize-map", path)
	today := read(path)
	for _, pair := range released {
		Equal(t, pair.StandIn+" means the same today", slices.Contains(today, pair), true)
	}
}
