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
package trial

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"gopkg.in/yaml.v3"

	"inquest/internal/demo"
)

// A Fault is a set of changes to a sample, and the right diagnosis of them.
type Fault struct {
	Name   string     `yaml:"-"`      // the file's name, without .txtar
	Report string     `yaml:"report"` // the URL of the public report
	Sample string     `yaml:"sample"` // gcp-4.18 or aws-4.8
	Now    time.Time  `yaml:"now"`    // the new end of the gather
	Cause  string     `yaml:"cause"`  // the true cause, in a sentence
	Says   [][]string `yaml:"says"`   // groups of alternatives; see Met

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
	if f.Report == "" || f.Sample == "" || f.Now.IsZero() || f.Cause == "" || len(f.Says) == 0 {
		return nil, fmt.Errorf("%s: report, sample, now, cause and says are all required", file)
	}
	return f, nil
}

// Met reports whether text holds, ignoring case, at least one alternative of every group in Says.
func (f *Fault) Met(text string) bool {
	text = strings.ToLower(text)
	for _, group := range f.Says {
		if !slices.ContainsFunc(group, func(s string) bool { return strings.Contains(text, strings.ToLower(s)) }) {
			return false
		}
	}
	return true
}

// Apply returns the sample with the fault written over it. The sample is left unchanged, and shares with the result the files
// that the fault does not touch.
func (f *Fault) Apply(sample demo.Files) (demo.Files, error) {
	g := &gather{files: maps.Clone(sample)}
	for _, name := range sample.Paths() {
		if root, _, ok := strings.Cut(name, "cluster-scoped-resources/"); ok {
			g.root = root
			break
		}
	}
	for _, file := range f.files {
		if err := g.apply(file); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", f.Name, file.Name, err)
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

// keptLines is how much of each log Lighten keeps.
const keptLines = 100

// Lighten returns a sample that is quicker to index: its logs are cut to their last lines, and bulk that bears on no fault is
// dropped. The sample is left unchanged.
func Lighten(sample demo.Files) demo.Files {
	bulk := []string{"insights-data/", "sysinfo", ".html", "active-targets.json", "aggregated-discovery-"}
	light := demo.Files{}
	for name, content := range sample {
		switch {
		case slices.ContainsFunc(bulk, func(s string) bool { return strings.Contains(name, s) }):
		case strings.HasSuffix(name, ".gz") && !strings.HasSuffix(name, ".tar.gz"):
			light[name] = tailOfGzip(content)
		case strings.Contains(path.Base(name), ".log") && !strings.HasSuffix(name, ".yaml"), path.Base(name) == "dmesg":
			light[name] = tail(content)
		default:
			light[name] = content
		}
	}
	return light
}

func tail(text []byte) []byte {
	start := len(text) - 1
	for range keptLines {
		if start = bytes.LastIndexByte(text[:max(start, 0)], '\n'); start < 0 {
			return text
		}
	}
	return text[start+1:]
}

// tailOfGzip cuts a compressed log. What does not decompress stays as it is.
func tailOfGzip(content []byte) []byte {
	reader, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		return content
	}
	var plain, out bytes.Buffer
	if _, err := plain.ReadFrom(reader); err != nil {
		return content
	}
	writer := gzip.NewWriter(&out)
	if _, err := writer.Write(tail(plain.Bytes())); errors.Join(err, writer.Close()) != nil {
		return content
	}
	return out.Bytes()
}
