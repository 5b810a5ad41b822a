package explain

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
	"inquest/internal/kube/ignition"
)

// sayNewConfig says what a node's new rendered config changes, and which MachineConfig, or what made that, brings it.
func sayNewConfig(a *account, current, desired string, node *index.Node) {
	before, after := index.RefTo("MachineConfig", "", current), index.RefTo("MachineConfig", "", desired)
	pool := a.Index.Pool(node.Pool)
	if a.Object(before) == nil || a.Object(after) == nil || pool == nil {
		return
	}
	old, changed := contentsOf(a.Value(before)), map[string]string{}
	for path, content := range contentsOf(a.Value(after)) {
		if old[path] != content {
			changed[path] = content
		}
	}
	if _, newOS := changed["osImageURL"]; newOS || len(changed) == 0 {
		return // a whole release, in which no one change stands out
	}
	var sources []index.Ref
	for _, name := range pool.Sources {
		source := index.RefTo("MachineConfig", "", name)
		for path, content := range contentsOf(a.Value(source)) {
			brings := changed[path] == content || path == "kernelArguments" && strings.Contains(changed[path], content) &&
				!strings.Contains(old[path], content)
			if brings && content != "" && !slices.Contains(sources, source) {
				sources = append(sources, source)
			}
		}
	}
	a.say("The new config %s changes %s.", desired, some(slices.Sorted(maps.Keys(changed))))
	for _, source := range sources[:min(len(sources), 3)] {
		saySource(a, source, old, node)
	}
	// A node that is up has an error of its own to show.
	if a.Health(node.Ref).State == graph.Healthy {
		a.Cause = ""
	}
}

func saySource(a *account, source index.Ref, old map[string]string, node *index.Node) {
	if a.Culprit.Name == "" {
		a.Culprit = source
	}
	owner := a.Object(source).Owner
	if owner == nil || a.Object(*owner) == nil || owner.Kind == "ControllerConfig" {
		a.Cause = "its change comes from MachineConfig " + source.Name
		a.say("That comes from MachineConfig %s%s.", source.Name, prose.InBrackets(some(newLines(a.Value(source), old))))
		a.cite(source, a.Value(source).Get("metadata", "name"), "The MachineConfig that brings the change")
		return
	}
	a.Culprit = *owner
	a.Cause = "its change comes from " + Name(*owner)
	var settings []string
	fields := settingsOf(a.Value(*owner).Get("spec"), "")
	for _, path := range slices.Sorted(maps.Keys(fields)) {
		if strings.Contains(path, "Selector") {
			continue
		}
		setting := path[strings.LastIndexByte(path, '.')+1:] + " " + fields[path]
		settings = append(settings, path+": "+fields[path])
		if cpus := a.Value(node.Ref).Int("status", "capacity", "cpu"); namesAbsentCPU(path, fields[path], cpus) {
			a.Cause = Name(*owner) + " sets " + setting + ", but the node has only " + prose.Count(cpus, "CPU")
		}
	}
	a.say("That comes from %s, by way of %s, which sets %s.", Name(*owner), source.Name, some(settings))
	a.cite(*owner, a.Value(*owner).Get("spec"), "What %s sets", owner.Short())
	a.advise("Correct or delete it: %s", Command(a.Graph, "edit", *owner))
}

// namesAbsentCPU reports whether a setting is a set of CPUs, such as 0-3,8, with one that a node lacks.
func namesAbsentCPU(path, set string, cpus int) bool {
	if cpus == 0 || !strings.Contains(path, "CPUs") && !strings.HasPrefix(path, "cpu.") {
		return false
	}
	return slices.ContainsFunc(
		strings.FieldsFunc(set, func(r rune) bool { return r == ',' || r == '-' }),
		func(word string) bool {
			number, err := strconv.Atoi(word)
			return err == nil && number >= cpus
		},
	)
}

// contentsOf returns what a MachineConfig puts on a node: its files and units by path, and its other settings by name.
func contentsOf(config *index.Value) map[string]string {
	contents := map[string]string{}
	for _, file := range ignition.Files(config) {
		contents[file.Path] = file.State + "\n" + file.Content
	}
	for _, field := range config.Each("spec") {
		if text := field.Text() + strings.Join(texts(field.Each()), " "); field.Key() != "config" && text != "" &&
			text != "false" {
			contents[field.Key()] = text
		}
	}
	return contents
}

// writtenBy lists what a MachineConfig sets.
func writtenBy(config *index.Value) []string { return newLines(config, nil) }

// newLines words what a MachineConfig adds to an older config. A file that others may not read is only said to be
// changed.
func newLines(config *index.Value, old map[string]string) (lines []string) {
	for _, field := range config.Each("spec") {
		if text, set := contentsOf(config)[field.Key()]; set && old[field.Key()] != text {
			lines = append(lines, field.Key()+": "+text)
		}
	}
	for _, file := range ignition.Files(config) {
		mode, err := strconv.ParseUint(file.State, 8, 32)
		if file.Type == "file" && err == nil && mode&0o004 == 0 {
			lines = append(lines, file.Path+" changed")
			continue
		}
		var added []string
		for line := range strings.Lines(file.Content) {
			if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") &&
				!strings.Contains(old[file.Path], line) && len(line) < 200 {
				added = append(added, line)
			}
		}
		lines = append(lines, strings.TrimSuffix(file.Path+": "+strings.Join(added[:min(len(added), 8)], " ⏎ "), ": "))
	}
	return lines
}
