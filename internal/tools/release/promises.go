package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A promises is a set of statements about a binary, each of which a script may rely on. A later binary keeps a
// release's promises if it makes all of them too.
type promises map[string]bool

func (p promises) add(format string, args ...any) { p[fmt.Sprintf(format, args...)] = true }

func promisesOf(b *binary) ([]string, error) {
	p := promises{}
	p.commands(b, nil)
	p.exitCodes(b)
	p.jsonNames(b)
	p.rules(b)
	p.entryIDs(b)
	return slices.Sorted(maps.Keys(p)), b.err
}

var (
	commandLine = regexp.MustCompile(`(?m)^  (\w[\w-]*) `)
	flagLine    = regexp.MustCompile(`(?m)^  (?:(-\w),|   ) (--[\w-]+)(?: (\S+))?  `)
)

// commands reads the help of a command, and of those below it.
func (p promises) commands(b *binary, path []string) {
	name := strings.Join(slices.Concat([]string{"inquest"}, path), " ")
	help := b.output(slices.Concat(path, []string{"--help"})...)
	p.add("command %s", name)
	_, flags, _ := strings.Cut(help, "\nFlags:")
	for _, found := range flagLine.FindAllStringSubmatch(flags, -1) {
		short, long, value := found[1], found[2], found[3]
		if short != "" {
			p.add("flag %s %s is %s", name, short, long)
		}
		if value == "" {
			p.add("flag %s %s", name, long)
			continue
		}
		p.add("flag %s %s VALUE", name, long)
		if strings.Contains(value, "|") {
			for choice := range strings.SplitSeq(value, "|") {
				p.add("flag %s %s %s", name, long, choice)
			}
		}
	}
	_, list, _ := strings.Cut(help, "\n\nAvailable Commands:")
	list, _, _ = strings.Cut(list, "\n\n")
	for _, found := range commandLine.FindAllStringSubmatch(list, -1) {
		p.commands(b, slices.Concat(path, found[1:]))
	}
}

var exitProbes = []string{
	"demo.tar.gz",
	"diagnose demo.tar.gz",
	"diagnose absent.tar.gz",
	"diagnose demo.tar.gz --max-size 1k",
	"diagnose demo.tar.gz --no-such-flag",
	"diagnose demo.tar.gz --rules ../inputs/before.yaml",
	"diagnose demo.tar.gz --with ../inputs/damaged.yaml",
	"diagnose demo.tar.gz --fail-on critical",
	"diagnose demo.tar.gz --fail-on warning --with ../inputs/damaged.yaml",
	"timeline demo.tar.gz -q sev:dreadful",
	"get demo.tar.gz node master-0",
	"get demo.tar.gz node absent",
	"get demo.tar.gz node absent --with ../inputs/damaged.yaml",
	"get demo.tar.gz nodes -l absent",
	"get demo.tar.gz nosuchkind",
	"logs demo.tar.gz node/master-0",
	"logs demo.tar.gz absent",
	"grep demo.tar.gz mismatch",
	"grep demo.tar.gz no-line-has-this",
	"grep demo.tar.gz (",
	"audit demo.tar.gz",
	"report demo.tar.gz --out $OUT/report.html",
	"batch --out-dir $OUT/exits demo.tar.gz absent.tar.gz",
}

func (p promises) exitCodes(b *binary) {
	for _, probe := range exitProbes {
		_, code := b.run(strings.Fields(probe)...)
		p.add("exit %d: %s", code, probe)
	}
}

// jsonProbes gives, for each JSON format, runs that between them fill its lists.
var jsonProbes = map[string][]string{
	"export":    {"export demo.tar.gz --with ../inputs/damaged.yaml"},
	"diagnose":  {"diagnose demo.tar.gz -o json --with ../inputs/damaged.yaml"},
	"timeline":  {"timeline demo.tar.gz -o json"},
	"ndjson":    {"timeline demo.tar.gz -o ndjson"},
	"intervals": {"export demo.tar.gz -o intervals"},
	"audit":     {"audit ../inputs/audit.log -o ndjson"},
	"top":       {"audit ../inputs/audit.log -o ndjson --top user"},
	"why":       {"why demo.tar.gz clusterversion/version -o json"},
	"show":      {"show demo.tar.gz nodes -o json"},
	"notes":     {"notes demo.tar.gz --marks marks.json -o json"},
	"batch":     {"batch --out-dir $OUT/names demo.tar.gz"},
	"diff": {
		"diff ../inputs/before.yaml demo.tar.gz -o json",
		"diff demo.tar.gz ../inputs/before.yaml -o json",
		"diff demo.tar.gz demo.tar.gz -o json",
		"diff demo.tar.gz mc/00-worker mc/01-worker-kubelet -o json",
	},
}

func (p promises) jsonNames(b *binary) {
	for format, probes := range jsonProbes {
		for _, probe := range probes {
			for _, v := range decodeAll[any](b, strings.Fields(probe)...) {
				p.names("json "+format+" ", v)
			}
		}
	}
	for _, e := range decodeAll[entry](b, "timeline", "demo.tar.gz", "-o", "ndjson", "-q", "name:machine-config sev:error") {
		for _, v := range decodeAll[any](b, "related", "demo.tar.gz", e.ID, "-o", "json") {
			p.names("json related ", v)
		}
	}
}

// names adds the path and type of each value below v. Facts are promised rule by rule instead.
func (p promises) names(path string, v any) {
	switch v := v.(type) {
	case map[string]any:
		for key, value := range v {
			p.add("%s.%s", path, key)
			if key != "facts" {
				p.names(path+"."+key, value)
			}
		}
	case []any:
		for _, item := range v {
			p.names(path+"[]", item)
		}
	case string:
		p.add("%s is a string", path)
		if strings.HasSuffix(path, ".schema") {
			p.add("%s is %s", path, v)
		}
	case float64:
		p.add("%s is a number", path)
	case bool:
		p.add("%s is a boolean", path)
	}
}

type diagnosis struct {
	Findings []struct {
		Rule, Severity, Title, Explanation string
		Facts                              map[string]any
		Next                               []string
	}
}

// firstColumn returns the first word of each row below a table's heading.
func firstColumn(table string) (words []string) {
	_, rows, _ := strings.Cut(table, "\n")
	for row := range strings.Lines(rows) {
		if fields := strings.Fields(row); len(fields) > 0 {
			words = append(words, fields[0])
		}
	}
	return words
}

func (p promises) rules(b *binary) {
	for _, id := range firstColumn(b.output("rules")) {
		p.add("rule %s", id)
	}
	for _, scenario := range firstColumn(b.output("demo", "--list")) {
		p.add("scenario %s", scenario)
		for _, d := range decodeAll[diagnosis](b, "demo", "--scenario", scenario, "-o", "json") {
			for _, f := range d.Findings {
				for name := range f.Facts {
					p.add("rule %s has the fact %s", f.Rule, name)
				}
			}
		}
	}
	for _, d := range decodeAll[diagnosis](b, "diagnose", "demo.tar.gz", "-o", "json", "--rules", "../inputs/rules.yaml") {
		for _, f := range d.Findings {
			if !strings.HasPrefix(f.Rule, "own-") {
				continue
			}
			p.add("rules file: %s is %s, counts %v and says %q", f.Rule, f.Severity, f.Facts["count"], f.Title)
			for _, step := range f.Next {
				p.add("rules file: %s advises %q", f.Rule, step)
			}
		}
	}
}

type entry struct {
	ID, Source string
	Object     struct{ Kind, Name string }
}

func (p promises) entryIDs(b *binary) {
	for _, e := range decodeAll[entry](b, "timeline", "demo.tar.gz", "-o", "ndjson") {
		p.add("entry %s %s %s/%s", e.ID, e.Source, e.Object.Kind, e.Object.Name)
	}
}
