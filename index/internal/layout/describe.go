package layout

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"inquest/index/internal/logline"
	"inquest/index/internal/yamlscan"
	"inquest/internal/base/match"
)

// oc describe prints "Key:  value" by indentation, and an object's events as a table of ages. describekinds.go has the kinds.

var (
	describeStart = match.MustCompile(`(?m)^[ \t]*Name:[ \t]+\S+[ \t]*\r?\n[ \t]*(?:Namespace|Roles|Labels|Selector|Priority):`)
	describedKey  = match.MustCompile(`^([^\s:](?:[^:]*[^\s:])?):(?:\s+|$)`)
	columnGap     = match.MustCompile(`\s{2,}|\t`)
)

// A section is one line, and those that are indented below it.
type section struct {
	line, indent int
	// text is the whole line. A line that has no key has no value.
	text, key, value string
	kids             []*section
}

func (s *section) get(keys ...string) *section {
	for _, key := range keys {
		at := slices.IndexFunc(s.kids, func(kid *section) bool { return kid.key == key })
		if at < 0 {
			return &section{}
		}
		s = s.kids[at]
	}
	return s
}

// plain is the value, unless that stands for none.
func (s *section) plain() string {
	if strings.HasPrefix(s.value, "<") {
		return ""
	}
	return s.value
}

// below returns all lines under s, in their order.
func (s *section) below() (lines []*section) {
	for _, kid := range s.kids {
		lines = append(append(lines, kid), kid.below()...)
	}
	return lines
}

// items returns a value that has an item on each line.
func (s *section) items() []*section {
	return slices.DeleteFunc(append([]*section{{line: s.line, text: s.plain()}}, s.kids...), func(item *section) bool { return item.text == "" })
}

// rows returns the cells of a table by their headings. The last column takes the rest of the line.
func (s *section) rows() (rows []map[string]string, lines []int) {
	var headings []string
	for _, line := range s.below() {
		if headings == nil {
			headings = columnGap.Split(line.text, -1)
		} else if cells := columnGap.Split(line.text, len(headings)); !strings.HasPrefix(line.text, "--") {
			row := map[string]string{}
			for i, cell := range cells {
				row[headings[i]] = cell
			}
			rows, lines = append(rows, row), append(lines, line.line)
		}
	}
	return rows, lines
}

// describedObjects parts a text at each Name that is no deeper than the first.
func describedObjects(text string) (objects []*section) {
	var open []*section
	number := 0
	for line := range strings.Lines(strings.ReplaceAll(text, "\u00a0", " ")) {
		number++
		s := &section{line: number, text: strings.TrimSpace(line)}
		s.indent = len(strings.ReplaceAll(line[:len(line)-len(strings.TrimLeft(line, " \t"))], "\t", "        "))
		if found := describedKey.FindStringSubmatch(s.text); found != nil {
			s.key, s.value = found[1], s.text[len(found[0]):]
		}
		if s.key == "Name" && (len(objects) == 0 || s.indent <= objects[0].indent+1) {
			objects = append(objects, &section{line: number, indent: s.indent - 1})
			open = objects[len(objects)-1:]
		}
		if s.text == "" || open == nil {
			continue
		}
		for len(open) > 1 && open[len(open)-1].indent >= s.indent {
			open = open[:len(open)-1]
		}
		parent := open[len(open)-1]
		parent.kids, open = append(parent.kids, s), append(slices.Clip(open), s)
	}
	return objects
}

func translateDescribed(text string) (objects []*yamlscan.Draft, unread []Unread) {
	described := describedObjects(text)
	var now time.Time
	for _, s := range described {
		now = later(now, earliestNow(s))
	}
	for _, s := range described {
		apiVersion, kind, translate := describedKind(s)
		if kind == "" {
			unread = append(unread, Unread{Line: s.line, Why: "not read: oc describe of a kind that is not known; send it as oc get -o yaml prints it"})
			continue
		}
		o := newObject(s.line, apiVersion, kind, s.get("Namespace").plain(), s.get("Name").value)
		describedMetadata(o.At(s.line, "metadata"), s)
		translate(o, s)
		objects = append(append(objects, o), describedEvents(s, apiVersion, kind, now)...)
	}
	return objects, unread
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

var describedTime = match.MustCompile(`\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d [+-]\d{4}|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ`)

// timeIn returns the first time in a text, or the zero time.
func timeIn(text string) time.Time {
	found := describedTime.FindString(text)
	if t, err := time.Parse(time.RFC1123Z, found); err == nil {
		return t
	}
	if nanos := logline.ParseTime(found); nanos > 0 {
		return time.Unix(0, nanos)
	}
	return time.Time{}
}

func stamp(t time.Time) string {
	if t.Year() < 2000 {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

func createdAt(s *section) time.Time {
	return timeIn(cmp.Or(s.get("CreationTimestamp").value, s.get("Metadata", "Creation Timestamp").value, s.get("Start Time").value))
}

// earliestNow is the earliest moment at which s can have been printed, which is all that dates its events.
func earliestNow(s *section) (now time.Time) {
	for _, part := range s.kids {
		for _, line := range append(part.below(), part) {
			isPast := strings.HasSuffix(line.key, "Time") || strings.HasSuffix(line.key, "Timestamp") || line.key == "Started" || line.key == "Finished"
			if isPast && line.key != "Deletion Timestamp" || part.key == "Conditions" {
				now = later(now, timeIn(line.text))
			}
		}
	}
	rows, _ := s.get("Events").rows()
	for _, row := range rows {
		if _, first, _ := agesOf(row["Age"]); !createdAt(s).IsZero() {
			now = later(now, createdAt(s).Add(first))
		}
	}
	return now
}

var (
	ageText = match.MustCompile(`^(\S+)(?: \(x(\d+) over (\S+)\))?`)
	ageUnit = match.MustCompile(`(\d+)([ydhms])`)
)

// agesOf reads "3m (x200 over 50m)".
func agesOf(text string) (last, first time.Duration, count string) {
	units := map[string]time.Duration{"y": 365 * 24 * time.Hour, "d": 24 * time.Hour, "h": time.Hour, "m": time.Minute, "s": time.Second}
	age := func(text string) (sum time.Duration) {
		for _, part := range ageUnit.FindAllStringSubmatch(text, 2) {
			n, _ := strconv.ParseUint(part[1], 10, 16) // no age is so great
			sum += time.Duration(n) * units[part[2]]
		}
		return sum
	}
	if found := ageText.FindStringSubmatch(text); found != nil {
		return age(found[1]), age(cmp.Or(found[3], found[1])), found[2]
	}
	return 0, 0, ""
}

func describedEvents(s *section, apiVersion, kind string, now time.Time) (events []*yamlscan.Draft) {
	namespace, name := s.get("Namespace").plain(), s.get("Name").value
	rows, lines := s.get("Events").rows()
	for i, row := range rows {
		if row["Type"] != "Normal" && row["Type"] != "Warning" { // a message that goes on
			continue
		}
		line := lines[i]
		e := newObject(line, "v1", "Event", namespace, strings.ToLower(kind)+"-"+name+"."+strconv.FormatInt(int64(line), 16))
		for _, field := range [][2]string{{"apiVersion", apiVersion}, {"kind", kind}, {"namespace", namespace}, {"name", name}} {
			e.Set(line, field[1], "involvedObject", field[0])
		}
		last, first, count := agesOf(row["Age"])
		sender, _, _ := strings.Cut(row["From"], ",")
		if row["Message"] == "" { // the column From may be empty
			sender, row["Message"] = "", row["From"]
		}
		e.Set(line, sender, "source", "component")
		e.SetPlain(line, count, "count")
		for _, field := range [][2]string{
			{"type", row["Type"]}, {"reason", row["Reason"]}, {"message", row["Message"]},
			{"firstTimestamp", stamp(now.Add(-first))}, {"lastTimestamp", stamp(now.Add(-last))},
		} {
			e.Set(line, field[1], field[0])
		}
		events = append(events, e)
	}
	return events
}

func describedMetadata(meta *yamlscan.Draft, s *section) {
	meta.Set(s.line, stamp(createdAt(s)), "creationTimestamp")
	setPairs(meta, s.get("Labels"), "labels")
	for _, item := range s.get("Annotations").items() {
		if key, value, ok := strings.Cut(item.text, ": "); ok {
			meta.Set(item.line, value, "annotations", key)
		}
	}
	if kind, name, ok := strings.Cut(s.get("Controlled By").value, "/"); ok {
		owner := meta.Add(s.get("Controlled By").line, "ownerReferences")
		owner.Set(s.get("Controlled By").line, kind, "kind")
		owner.Set(s.get("Controlled By").line, name, "name")
	}
}

// setPairs reads key=value, on each line or between commas.
func setPairs(to *yamlscan.Draft, s *section, path ...string) {
	for _, item := range s.items() {
		for pair := range strings.SplitSeq(item.text, ",") {
			if key, value, ok := strings.Cut(pair, "="); ok {
				leaf := to.At(item.line, append(slices.Clip(path), key)...)
				leaf.Kind, leaf.Text = yamlscan.String, value
			}
		}
	}
}
