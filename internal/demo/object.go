package demo

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"inquest/internal/base/match"
)

// A Map is an object, or a part of one.
type Map = map[string]any

// A List is a list within an object.
type List = []any

// At returns the map at a path of keys separated by spaces, making what is missing.
func At(m Map, path string) Map {
	for key := range strings.FieldsSeq(path) {
		if _, ok := m[key].(Map); !ok {
			m[key] = Map{}
		}
		m = m[key].(Map)
	}
	return m
}

func text(m Map, path, key string) string {
	s, _ := At(m, path)[key].(string)
	return s
}

// NameOf returns an object's name.
func NameOf(object Map) string { return text(object, "metadata", "name") }

// ListAt returns the list under a key of the map at a path.
func ListAt(m Map, path, key string) List {
	list, _ := At(m, path)[key].(List)
	return list
}

// SetCondition replaces or adds one of the object's conditions.
func SetCondition(object Map, kind, status string, since time.Time, reason, message string) {
	c := Map{"type": kind, "status": status, "lastTransitionTime": since}
	if reason != "" {
		c["reason"] = reason
	}
	if message != "" {
		c["message"] = message
	}
	others := slices.DeleteFunc(ListAt(object, "status", "conditions"), func(v any) bool { return v.(Map)["type"] == kind })
	At(object, "status")["conditions"] = append(others, c)
}

var plainScalar = match.MustCompile(`^[A-Za-z/][\w./@=,()' -]*[\w.)]$|^\d+[-.]\d+[-.][\w.-]+$|^\d\d-[a-z][\w-]+$`)

// appendYAML writes m as oc does: keys sorted, lists not indented, text of several lines as a block.
func appendYAML(out []byte, m Map, first, indent string) []byte {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		out = append(append(out, first...), scalar(key, indent)+":"...)
		first = indent
		switch v := m[key].(type) {
		case Map:
			if len(v) == 0 {
				out = append(out, " {}\n"...)
			} else {
				out = appendYAML(append(out, '\n'), v, indent+"  ", indent+"  ")
			}
		case List:
			if len(v) == 0 {
				out = append(out, " []"...)
			}
			out = appendList(append(out, '\n'), v, indent)
		default:
			out = append(out, " "+scalar(v, indent)+"\n"...)
		}
	}
	return out
}

func appendList(out []byte, list List, indent string) []byte {
	for _, item := range list {
		if m, ok := item.(Map); ok && len(m) > 0 {
			out = appendYAML(out, m, indent+"- ", indent+"  ")
		} else {
			out = append(out, indent+"- "+scalar(item, indent)+"\n"...)
		}
	}
	return out
}

func scalar(v any, indent string) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case Map:
		return "{}"
	case time.Time:
		return strconv.Quote(v.UTC().Format(time.RFC3339))
	case string:
		switch printable := !strings.ContainsFunc(v, func(r rune) bool { return r != '\n' && !strconv.IsPrint(r) }); {
		case plainScalar.MatchString(v) && !slices.Contains([]string{"true", "false", "null", "yes", "no", "on", "off"},
			strings.ToLower(v)):
			return v
		case printable && strings.Contains(v, "\n") && v == strings.TrimSpace(v):
			return "|-" + strings.ReplaceAll("\n"+v, "\n", "\n"+indent+"  ")
		case printable && strings.Contains(v, `"`) && !strings.Contains(v, "\n"):
			return "'" + strings.ReplaceAll(v, "'", "''") + "'"
		}
		return strconv.Quote(v)
	}
	return fmt.Sprint(v)
}
