package describe

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/base/match"
	"inquest/internal/kube"
)

// fields is a list under construction. What would be empty is left out, unless its absence is worth stating.
type fields []Field

const none = "<none>"

func (f *fields) add(name string, texts ...string) {
	var lines []string
	for _, text := range texts {
		if text = strings.TrimRight(text, " \r\n"); text != "" {
			lines = append(lines, strings.Split(text, "\n")...)
		}
	}
	if len(lines) > 0 {
		*f = append(*f, Field{Name: name, Lines: lines})
	}
}

func (f *fields) addOrNone(name string, texts ...string) {
	before := len(*f)
	if f.add(name, texts...); len(*f) == before {
		f.add(name, none)
	}
}

func (f *fields) group(name string, fill func(*fields)) {
	var inner fields
	if fill(&inner); len(inner) > 0 {
		*f = append(*f, Field{Name: name, Fields: inner})
	}
}

func (f *fields) table(name string, headings []string, rows [][]string) {
	if len(rows) > 0 {
		*f = append(*f, Field{Name: name, Rows: slices.Insert(rows, 0, headings)})
	}
}

// tree adds a value of any shape.
func (f *fields) tree(name string, v *index.Value) {
	items := v.Each()
	switch {
	case v.IsMap():
		f.group(name, func(f *fields) { f.members(v) })
	case slices.ContainsFunc(items, func(item *index.Value) bool { return item.IsMap() || item.IsList() }):
		f.group(name, func(f *fields) {
			for i, item := range items {
				f.tree(fmt.Sprintf("[%d]", i), item)
			}
		})
	case v.IsList():
		f.add(name, kube.Texts(v)...)
	default:
		f.add(name, v.Text())
	}
}

// members adds the members of a map, but for some keys. Their names stay as they are where users chose them.
func (f *fields) members(v *index.Value, except ...string) {
	userKeys := slices.Contains([]string{"data", "labels", "matchLabels", "annotations", "hard", "used"}, v.Key())
	for _, member := range v.Each() {
		name := member.Key()
		if slices.Contains(except, name) {
			continue
		}
		if !userKeys {
			name = label(name)
		}
		if member.IsMap() && len(member.Each()) == 0 { // as in "emptyDir: {}", its presence says something
			f.add(name, "{}")
		}
		f.tree(name, member)
	}
}

var (
	camelCase = match.MustCompile(`^[a-z][a-zA-Z0-9]*$`)
	wordStart = match.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z]{2})`)
	acronyms  = []string{"api", "ca", "cidr", "cpu", "dns", "http", "https", "id", "ip", "mtu", "os", "tls", "uid", "url"}
)

// label turns clusterID into "Cluster ID", and leaves alone what is not camel case.
func label(key string) string {
	if !camelCase.MatchString(key) {
		return key
	}
	words := strings.Fields(wordStart.ReplaceAllString(key, "$1$3 $2$4"))
	if slices.Contains(acronyms, words[0]) {
		words[0] = strings.ToUpper(words[0])
	}
	text := strings.Join(words, " ")
	return strings.ToUpper(text[:1]) + text[1:]
}

// anyKind adds all that the object has beside its metadata and conditions.
func anyKind(s *subject, f *fields) {
	f.members(s.Value, "apiVersion", "kind", "metadata", "status")
	status := s.Get("status")
	if status.IsMap() {
		f.group("Status", func(f *fields) { f.members(status, "conditions") })
	}
}

var redacted = match.MustCompile(`^(\d+ bytes) long$`)

// secret gives only the size of each value.
func secret(s *subject, f *fields) {
	f.add("Type", s.Text("type"))
	f.group("Data", func(f *fields) {
		for _, v := range s.Each("data") {
			value, err := base64.StdEncoding.DecodeString(v.Text())
			if found := redacted.FindStringSubmatch(string(value)); found != nil {
				f.add(v.Key(), found[1])
			} else if err != nil {
				f.add(v.Key(), "<hidden>")
			} else {
				f.add(v.Key(), fmt.Sprintf("%d bytes", len(value)))
			}
		}
	})
}
