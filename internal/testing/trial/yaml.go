package trial

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"gopkg.in/yaml.v3"
)

// An object is a decoded mapping. The accessors below give the zero value for what is missing or of another type.
type object = map[string]any

func asObject(value any) object {
	o, _ := value.(object)
	return o
}

func items(value any) []any {
	list, _ := value.([]any)
	return list
}

func child(o object, field string) object { return asObject(o[field]) }

func text(o object, field string) string {
	s, _ := o[field].(string)
	return s
}

// splitList cuts a List, as oc writes it, into the text before "items:", that of each item, and what follows them. Any other
// file is one part, with a nil head.
func splitList(file []byte) (head []byte, parts [][]byte, foot []byte) {
	start := bytes.Index(file, []byte("\nitems:")) + 1
	if start == 0 {
		return nil, [][]byte{file}, nil
	}
	_, foot, _ = bytes.Cut(file[start:], []byte("\n"))
	for line := range bytes.Lines(foot) {
		switch {
		case bytes.HasPrefix(line, []byte("- ")):
			parts = append(parts, foot[:len(line)])
		case len(parts) > 0 && (line[0] == ' ' || line[0] == '\n'):
			last := &parts[len(parts)-1]
			*last = (*last)[:len(*last)+len(line)]
		default:
			return file[:start], parts, foot
		}
		foot = foot[len(line):]
	}
	return file[:start], parts, foot
}

// joinList undoes splitList.
func joinList(head []byte, parts [][]byte, foot []byte) []byte {
	if len(parts) == 0 {
		return slices.Concat(head, []byte("items: []\n"), foot)
	}
	return slices.Concat(head, []byte("items:\n"), slices.Concat(parts...), foot)
}

// encode writes a value in oc's block style: keys sorted, times quoted, and sequences not indented, which yaml.v3 cannot do.
func encode(value any) []byte {
	var out bytes.Buffer
	writeBlock(&out, value, "", "")
	return out.Bytes()
}

// writeBlock writes a mapping or a sequence. Its first line starts with first, and the others with indent.
func writeBlock(out *bytes.Buffer, value any, first, indent string) {
	for _, item := range items(value) {
		if len(asObject(item)) > 0 || len(items(item)) > 0 {
			writeBlock(out, item, first+"- ", indent+"  ")
		} else {
			out.WriteString(first + "- " + scalar(item, indent))
		}
		first = indent
	}
	o := asObject(value)
	for _, key := range slices.Sorted(maps.Keys(o)) {
		out.WriteString(first + strings.TrimSuffix(scalar(key, ""), "\n") + ":")
		switch field := o[key]; {
		case len(asObject(field)) > 0:
			writeBlock(out, field, "\n"+indent+"  ", indent+"  ")
		case len(items(field)) > 0:
			writeBlock(out, field, "\n"+indent, indent)
		default:
			out.WriteString(" " + scalar(field, indent))
		}
		first = indent
	}
}

// scalar gives the lines of a value that is empty or not a collection, for a key or a dash at indent.
func scalar(value any, indent string) string {
	if t, ok := value.(time.Time); ok {
		value = t.UTC().Format(time.RFC3339Nano)
	}
	if s, ok := value.(string); ok && len(s) <= shortScalar && !strings.Contains(s, "\n") {
		line, ok := encodedScalars.Load(s)
		if !ok {
			line = encodeScalar(s, "")
			encodedScalars.Store(s, line)
		}
		return line.(string)
	}
	if o, ok := value.(object); ok && len(o) == 0 {
		return "{}\n"
	}
	return encodeScalar(value, indent)
}

// encodedScalars holds the line of each short string: keys repeat, and an encoder is costly to make.
var encodedScalars sync.Map

const shortScalar = 80

func encodeScalar(value any, indent string) string {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(object{"k": value}); err != nil {
		panic(err) // whatever YAML decoded, it can encode
	}
	return strings.ReplaceAll(strings.TrimPrefix(out.String(), "k: "), "\n  ", "\n  "+indent)
}

// timeOf reads a time, which YAML gives as a string if it was quoted.
func timeOf(value any) time.Time {
	t, ok := value.(time.Time)
	if !ok {
		t, _ = time.Parse(time.RFC3339, fmt.Sprint(value))
	}
	return t
}
