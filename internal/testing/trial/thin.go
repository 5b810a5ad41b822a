package trial

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"inquest/internal/demo"
)

// A Base is a lightened sample, and a thinner copy of it for the parts that a case leaves alone.
type Base struct {
	Files demo.Files
	thin  demo.Files // lacks the files that are dropped
}

// NewBase lightens a sample, which is left unchanged.
func NewBase(sample demo.Files) *Base {
	b := &Base{Files: Lighten(sample), thin: demo.Files{}}
	for name := range b.Files {
		if content, keep := b.thinFile(name); keep {
			b.thin[name] = content
		}
	}
	return b
}

// Thin makes a case that was written over b.Files cheaper to index. A namespace in which the case changes anything stays whole,
// and so does any other file that it changes.
func (b *Base) Thin(files demo.Files) demo.Files {
	touched := map[string]bool{}
	for _, pair := range [][2]demo.Files{{files, b.Files}, {b.Files, files}} {
		for name, content := range pair[0] {
			if other, ok := pair[1][name]; !ok || !bytes.Equal(content, other) {
				touched[partOf(name)] = true
			}
		}
	}
	out := demo.Files{}
	for name, content := range files {
		if touched[partOf(name)] {
			out[name] = content
		} else if thin, ok := b.thin[name]; ok {
			out[name] = thin
		}
	}
	return out
}

// partOf gives the namespace that a file is in, or else the file's own path.
func partOf(name string) string {
	if _, below, ok := strings.Cut(name, "/namespaces/"); ok {
		name, _, _ = strings.Cut(below, "/")
	}
	return name
}

const (
	thinLines  = 10   // of a container's log
	bulkyValue = 8000 // bytes of one value of a ConfigMap
)

var (
	podFile     = regexp.MustCompile(`^(.*/namespaces/[^/]+)/pods/([^/]+)/[^/]+\.yaml$`)
	normalEvent = []byte("\n  type: Normal\n")
	configEvent = []byte("\n  reason: ObservedConfigChanged\n")
)

// thinFile drops second copies of pods, routine events, counts of requests to current APIs, the schemas of CRDs, trust bundles,
// dashboards, the managedFields of what only controllers write, and all but the end of each container's log.
func (b *Base) thinFile(name string) (content []byte, keep bool) {
	content = b.Files[name]
	if parts := podFile.FindStringSubmatch(name); parts != nil { // a second copy, if the list has the pod
		return content, !bytes.Contains(b.Files[parts[1]+"/core/pods.yaml"], []byte("\n    name: "+parts[2]+"\n"))
	}
	switch file := path.Base(name); {
	case strings.Contains(name, "/pods/") && strings.Contains(file, ".log") && !strings.HasSuffix(file, ".gz"):
		return tail(content, thinLines), len(content) > 0 || file == "current.log"
	case strings.Contains(name, "/apirequestcounts/"):
		return content, bytes.Contains(content, []byte("\n  removedInRelease:"))
	case strings.Contains(name, "/customresourcedefinitions/"):
		return withoutField(content, "schema"), true
	case slices.Contains([]string{"pods.yaml", "replicasets.yaml", "endpoints.yaml", "endpointslices.yaml", "imagestreams.yaml"}, file):
		return withoutField(content, "managedFields"), true
	case file == "configmaps.yaml":
		return withoutBulkyValues(content), true
	case file == "events.yaml":
		if head, events, foot := splitList(content); head != nil {
			routine := func(event []byte) bool {
				return bytes.Contains(event, normalEvent) && !bytes.Contains(event, configEvent)
			}
			return withoutField(joinList(head, slices.DeleteFunc(events, routine), foot), "managedFields"), true
		}
	}
	return content, true
}

// withoutField takes a map or list of that name out of YAML in block style, wherever it is.
func withoutField(text []byte, field string) []byte {
	return replaceBlocks(text, func(first, block []byte) []byte { return nil }, func(line string) bool { return line == field+":\n" })
}

// withoutBulkyValues empties the long values of ConfigMaps that hold the public trust bundle or a dashboard.
func withoutBulkyValues(text []byte) []byte {
	return replaceBlocks(text, func(first, block []byte) []byte {
		if len(block) < bulkyValue {
			return block
		}
		key, _, _ := bytes.Cut(first, []byte(":"))
		return slices.Concat(key, []byte(": \"\"\n"))
	}, func(line string) bool {
		return strings.HasPrefix(line, "ca-bundle.crt: |") || strings.Contains(line, ".json: |")
	})
}

// replaceBlocks replaces each field whose first line, without its indent, is accepted by starts.
func replaceBlocks(text []byte, replace func(first, block []byte) []byte, starts func(line string) bool) (out []byte) {
	indent := func(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " ")) }
	lines := slices.Collect(bytes.Lines(text))
	for len(lines) > 0 {
		first, depth, end := lines[0], indent(lines[0]), 1
		if !starts(string(first[depth:])) {
			out, lines = append(out, first...), lines[1:]
			continue
		}
		inside := func(line []byte) bool {
			return line[0] == '\n' || indent(line) > depth || indent(line) == depth && bytes.HasPrefix(line[depth:], []byte("- "))
		}
		for end < len(lines) && inside(lines[end]) {
			end++
		}
		out, lines = append(out, replace(first, slices.Concat(lines[:end]...))...), lines[end:]
	}
	return out
}
