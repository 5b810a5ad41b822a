package cause

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/match"
	"inquest/internal/kube"
)

// A class is a kind of error, and the fields that govern it. classes.go has the table.
type class struct {
	name string
	// signs is an expression for a lower-case error. A class with problems holds for those without any sign.
	signs    string
	problems []graph.Problem
	// fields lists "WHERE WHAT STRENGTH", parted by semicolons.
	//
	// WHERE is own for the failing object, its pod's spec and all that this reads; callee for the same of what it calls; or
	// a kind, perhaps with /NAMESPACE/NAME. WHAT has alternatives parted by |: the ending of a path, ~WORD for a variable,
	// flag, key or line with that word in its name, +PATH for a field that may be absent, where container. and pod. lead to
	// those specs, or * for the whole object.
	fields string
	Hint
}

// A governor is one parsed item of a class's fields.
type governor struct {
	where    string
	what     []string
	strength float64
}

type parsedClass struct {
	*class
	pattern   *match.Regexp
	governors []governor
}

var parsedClasses = sync.OnceValue(func() (parsed []parsedClass) {
	for i := range classes {
		p := parsedClass{class: &classes[i]}
		if p.signs != "" {
			p.pattern = match.MustCompile(p.signs)
		}
		for item := range strings.SplitSeq(p.fields, ";") {
			if words := strings.Fields(item); len(words) == 3 {
				strength, _ := strconv.ParseFloat(words[2], 64) // a test reads the whole table
				p.governors = append(p.governors, governor{words[0], strings.Split(words[1], "|"), strength})
			}
		}
		parsed = append(parsed, p)
	}
	return parsed
})

// A classMatch is a class that holds for a symptom.
type classMatch struct {
	parsedClass
	weight float64
	origin index.Origin
}

func classify(s *symptom) (matches []classMatch) {
	for _, class := range parsedClasses() {
		if slices.Contains(class.problems, s.health.Problem) && (s.health.Problem != graph.NoProblem || len(s.complaints) > 0) {
			matches = append(matches, classMatch{class, 1, s.health.Origin})
			continue
		}
		for _, c := range s.complaints {
			if class.pattern != nil && class.pattern.MatchString(c.lower) {
				matches = append(matches, classMatch{class, c.weight, c.Origin})
				break
			}
		}
	}
	return matches
}

// HintsFor returns what is known of an error.
func HintsFor(text string) []Hint {
	s := &symptom{health: graph.Health{Problem: graph.NoStatus}}
	s.complain(index.Note{Text: text}, 1)
	s.classes = classify(s)
	return s.hints()
}

func (s *symptom) hints() (hints []Hint) {
	for _, m := range s.classes {
		if m.Meaning != "" && m.weight > 0.85 {
			hints = append(hints, m.Hint)
		}
	}
	return hints
}

// governingFields proposes the fields that govern each class of the symptom's errors, and of its callers'.
func governingFields(q *inquiry) {
	for i, m := range slices.Concat(q.classes, q.asCallee) {
		for _, g := range m.governors {
			if (g.where == "callee") == (i >= len(q.classes)) {
				for _, r := range governed(q, g.where) {
					govern(q, m, g, r)
				}
			}
		}
	}
}

// itself proposes a failing object that has no pods, where nothing is shown to be in its way.
func itself(q *inquiry) {
	isShown := func(s *Suspect) bool {
		return s.strength(Violates, Missing) >= 0.6*q.weight && !q.isManaged(s.Object) && s.Object != q.object ||
			s.Object == q.object && s.Path == "" && s.Has(Stated)
	}
	if kind := q.object.Kind; q.holder.Name == "" && kind != "ClusterOperator" && kind != "ClusterVersion" && q.Object(q.object) != nil &&
		!slices.ContainsFunc(q.suspects, isShown) {
		q.suspect(q.whole(q.object), Governs, 0.65, "it is what fails")
	}
}

func governed(q *inquiry, where string) (refs []index.Ref) {
	kind, place, named := strings.Cut(where, "/")
	if namespace, name, _ := strings.Cut(place, "/"); named {
		if k := q.Index.Kind(kind); k != nil {
			return []index.Ref{k.Ref(namespace, name)}
		}
		return nil
	}
	switch kind {
	case "own", "callee":
		return slices.DeleteFunc(slices.Clone(q.reads), func(r index.Ref) bool {
			return q.nearness[r] < 0.7 || r.Kind == "Service" && r != q.object || r != q.holder && graph.IsWorkload(r) && q.holder.Name != ""
		})
	case "workload":
		return []index.Ref{graph.WorkloadOf(q.Graph, q.holder)}
	case "node":
		if q.pod != nil {
			return []index.Ref{index.RefTo("Node", "", q.pod.Node)}
		}
		return slices.DeleteFunc([]index.Ref{q.object}, func(r index.Ref) bool { return r.Kind != "Node" })
	}
	k := q.Index.Kind(kind)
	if k == nil {
		return nil
	}
	const few = 10
	refs = slices.DeleteFunc(slices.Clone(q.reads), func(r index.Ref) bool { return r.Kind != k.Name || r.Group != k.Group })
	if len(refs) == 0 && (!k.Namespaced || k.Group != "") && len(q.Index.OfKind(k)) <= few {
		return q.everywhere(kind)
	}
	return refs[:min(len(refs), few)]
}

func govern(q *inquiry, m classMatch, g governor, r index.Ref) {
	o := q.read(r)
	propose := func(field Field) {
		share := 1.0
		if container := containerOf(field.Steps); container != "" && q.container != "" && container != q.container {
			share *= 0.5
		}
		s := q.suspect(field, Governs, g.strength*m.weight*share, "it governs this kind of fault: %s", m.name)
		s.Signals[0].Origin, s.Advice = m.origin, m.Advice
	}
	for _, what := range g.what {
		switch path, mayLack := strings.CutPrefix(what, "+"); {
		case what == "*":
			propose(q.whole(r))
		case mayLack:
			if parent, keys, ok := q.rootOf(r, path); ok {
				propose(q.fieldAt(r, parent, keys...))
			}
		case strings.HasPrefix(what, wordMark):
			for _, at := range o.occurrences(wordMark + singular(what[1:])) {
				if field := q.fieldWith(r, at); isProgramSetting(r, at.path) || isSteering(field) {
					propose(field)
				}
			}
		default:
			for _, path := range o.ending(what) {
				if !slices.Contains([]string{"false", "{}", "[]"}, shown(r, path.Value())) && !slices.ContainsFunc(path, isProbeStep) {
					propose(q.field(r, path))
				}
			}
		}
	}
}

var listItem = match.MustCompile(`\[[^\]]*\]`)

// governRemoved proposes a field that was taken out, by the classes that would govern it or what it was in.
func governRemoved(q *inquiry, field Field) {
	keys, words := listItem.ReplaceAllString(field.Path, "")+".", []string{}
	splitWords(field.Path[strings.LastIndexAny(field.Path, ".=")+1:], func(word string) { words = append(words, wordMark+word) })
	for i, m := range slices.Concat(q.classes, q.asCallee) {
		for _, g := range m.governors {
			governs := slices.ContainsFunc(g.what, func(what string) bool { return slices.Contains(words, what) || strings.Contains(keys, "."+what+".") })
			if governs && g.where == either(i < len(q.classes), "own", "callee") {
				q.suspect(field, Governs, g.strength*m.weight, "it governs this kind of fault: %s", m.name).Signals[0].Origin = m.origin
			}
		}
	}
}

// isProgramSetting reports whether a field is read by a program, and not by Kubernetes.
func isProgramSetting(r index.Ref, path kube.Path) bool {
	return r.Kind != "Pod" && !graph.IsWorkload(r) && path[0].Name != "metadata" ||
		slices.ContainsFunc(path[:len(path)-1], func(s kube.Step) bool { return s.Name == "env" || s.Name == "args" || s.Name == "command" })
}

// rootOf resolves the start of a path that may be absent.
func (q *inquiry) rootOf(r index.Ref, path string) (parent *index.Value, keys []string, ok bool) {
	keys = strings.Split(path, ".")
	switch keys[0] {
	case "pod":
		return q.spec, keys[1:], r == q.holder && q.spec != nil
	case "container":
		containers := kube.Containers(q.spec)
		at := max(
			slices.IndexFunc(containers, func(c *index.Value) bool { return c.Text("name") == q.container }),
			either(q.container == "", len(q.spec.Each("initContainers")), 0),
		)
		if r != q.holder || at >= len(containers) {
			return nil, nil, false
		}
		return containers[at], keys[1:], true
	}
	if len(keys) > 2 && keys[0] == "metadata" || keys[0] == "data" { // a label or a key may have dots
		keys = strings.SplitN(path, ".", either(keys[0] == "metadata", 3, 2))
	}
	return nil, keys, q.Object(r) != nil
}

func either[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}
