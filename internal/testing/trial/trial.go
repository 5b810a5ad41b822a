// Package trial writes faults from public bug reports over real must-gathers, for blind trials of the diagnosis.
//
// A fault is one txtar file. Its comment is YAML, with the fields of [Fault]. Its files are:
//
//   - objects.yaml: a stream of documents, each with apiVersion, kind and metadata.name, and metadata.namespace if it has one.
//     Where the sample has that object, the document is a JSON merge patch on every copy of it: null removes a field, and lists
//     are replaced, except that conditions merge by type, and containers and their statuses by name. Otherwise it is a new
//     object, which must have metadata.creationTimestamp (an Event's firstTimestamp or eventTime will do), so that a misspelt
//     name is caught; its uid and resourceVersion are made up if left out. "$from: NAME" starts a new object as a copy of
//     another of that kind and namespace, the sample's or an earlier document's. "$delete: true" removes an object (with a
//     pod, its logs), or one item of a list that merges. Any list merges by KEY if its first item is "$merge: KEY".
//   - logs/NS/POD/CONTAINER/current.log or previous.log: lines to append to that log.
//   - files/PATH: text to append to that file under the gather's image folder. A .gz file gets a further gzip member.
//   - alerts.yaml: a list of firing alerts, each with labels (alertname among them), annotations and activeAt.
//
// The culprits and the harmless edits are model-labelled. A culprit is where a person sets the thing, with the field that the fix
// changes or adds, as a regular expression; a second one is listed only where changing it would do as the fix. It has no field where the
// whole object is to blame. Where the cause lies outside the gather, as a firewall does, it is the object that stands for the thing.
package trial

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"gopkg.in/yaml.v3"

	"inquest/internal/demo"
	"inquest/internal/testing/score"
)

// A Fault is a set of changes to a sample, and the right diagnosis of them.
type Fault struct {
	Name     string         `yaml:"-"`        // the file's name, without .txtar
	Report   string         `yaml:"report"`   // the URL of the public report
	Sample   string         `yaml:"sample"`   // gcp-4.18 or aws-4.8
	Now      time.Time      `yaml:"now"`      // the new end of the gather
	Cause    string         `yaml:"cause"`    // the true cause, in a sentence
	Culprits []score.Answer `yaml:"culprits"` // any one of them is right
	Harmless []Edit         `yaml:"harmless"` // made after the files are applied

	files []txtar.File
}

// Load reads a fault from a txtar file.
func Load(file string) (*Fault, error) {
	archive, err := txtar.ParseFile(file)
	if err != nil {
		return nil, err
	}
	f := &Fault{Name: strings.TrimSuffix(filepath.Base(file), ".txtar"), files: archive.Files}
	decoder := yaml.NewDecoder(bytes.NewReader(archive.Comment))
	decoder.KnownFields(true)
	if err := decoder.Decode(f); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if f.Report == "" || f.Sample == "" || f.Now.IsZero() || f.Cause == "" {
		return nil, fmt.Errorf("%s: report, sample, now and cause are all required", file)
	}
	for _, culprit := range f.Culprits {
		for _, pattern := range []string{culprit.Name, culprit.Field} {
			if _, err := regexp.Compile(pattern); err != nil {
				return nil, fmt.Errorf("%s: a culprit's name and field are expressions: %w", file, err)
			}
		}
	}
	return f, nil
}

// Truth gives what the diagnosis is judged by.
func (f *Fault) Truth() score.Truth {
	truth := score.Truth{Culprits: f.Culprits}
	for _, edit := range f.Harmless {
		truth.Harmless = append(truth.Harmless, edit.answer())
	}
	return truth
}

// Apply returns the sample with the fault written over it. The sample is left unchanged, and shares with the result the files
// that the fault does not touch.
func (f *Fault) Apply(sample demo.Files) (demo.Files, error) {
	g := newGather(sample)
	for _, file := range f.files {
		if err := g.apply(file); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", f.Name, file.Name, err)
		}
	}
	for _, edit := range f.Harmless {
		if err := g.perform(edit, f.Now); err != nil {
			return nil, fmt.Errorf("%s: the harmless edit of %s: %w", f.Name, edit.Object, err)
		}
	}
	g.endAt(f.Now)
	return g.files, nil
}

// A gather is a sample being changed. Its files' contents are shared: replace them, never write into them.
type gather struct {
	files demo.Files
	root  string // the image folder, with its final slash
}

func newGather(sample demo.Files) *gather {
	g := &gather{files: maps.Clone(sample)}
	for _, name := range sample.Paths() {
		if root, _, ok := strings.Cut(name, "cluster-scoped-resources/"); ok {
			g.root = root
			break
		}
	}
	return g
}

func (g *gather) apply(file txtar.File) error {
	parts := strings.Split(file.Name, "/")
	switch {
	case file.Name == "objects.yaml":
		return g.changeObjects(file.Data)
	case file.Name == "alerts.yaml":
		return g.fire(file.Data)
	case parts[0] == "files" && filepath.IsLocal(path.Join(parts[1:]...)):
		return g.extend(g.root+path.Join(parts[1:]...), file.Data)
	case parts[0] == "logs" && len(parts) == 5:
		namespace, pod, container, log := parts[1], parts[2], parts[3], parts[4]
		folder := g.root + path.Join("namespaces", namespace, "pods", pod)
		if g.files[path.Join(folder, pod+".yaml")] == nil {
			return errors.New("no such pod; a new pod's objects.yaml must come before its logs")
		}
		return g.extend(path.Join(folder, container, container, "logs", log), file.Data)
	}
	return errors.New("not a file that a fault may have")
}

// extend appends text to a file, which need not exist.
func (g *gather) extend(name string, text []byte) error {
	out := bytes.NewBuffer(slices.Clone(g.files[name]))
	if strings.HasSuffix(name, ".gz") {
		member := gzip.NewWriter(out)
		_, err := member.Write(text)
		err = errors.Join(err, member.Close())
		g.files[name] = out.Bytes()
		return err
	}
	if out.Len() > 0 && !bytes.HasSuffix(out.Bytes(), []byte("\n")) {
		out.WriteByte('\n')
	}
	g.files[name] = append(out.Bytes(), text...)
	return nil
}

// endAt rewrites the timestamp files, as of a gather that took two minutes.
func (g *gather) endAt(now time.Time) {
	now = now.UTC()
	text := fmt.Appendf(nil, "%s m=+0.250000000\n%s m=+120.250000000\n", now.Add(-2*time.Minute), now)
	for name := range g.files {
		if path.Base(name) == "timestamp" {
			g.files[name] = text
		}
	}
}
