package get

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"inquest/internal/base/match"

	"github.com/theory/jsonpath"
)

// A standardTemplate is a template whose paths are those of RFC 9535, which has &&, ||, functions and keys with
// dots in brackets, and finds nothing, without an error, past the end of a list.
type standardTemplate []part

type part struct {
	text   string
	path   *jsonpath.Path
	ranges bool
	body   standardTemplate
}

var braces = match.MustCompile(`\{((?:"(?:[^"\\]|\\.)*"|[^}"])*)\}`)

func parseStandard(text string) (standardTemplate, error) {
	t, _, ended, err := parseParts(text)
	if err == nil && ended {
		err = errors.New("{end} without {range}")
	}
	return t, err
}

func parseParts(text string) (t standardTemplate, rest string, ended bool, err error) {
	for text != "" {
		at := braces.FindStringSubmatchIndex(text)
		if at == nil && strings.Contains(text, "{") {
			return nil, "", false, errors.New("a { is never closed")
		} else if at == nil {
			return append(t, part{text: text}), "", false, nil
		}
		t = append(t, part{text: text[:at[0]]})
		inner := strings.TrimSpace(text[at[2]:at[3]])
		text = text[at[1]:]
		if inner == "end" {
			return t, text, true, nil
		}
		var p part
		if strings.HasPrefix(inner, `"`) || strings.HasPrefix(inner, "'") {
			p.text, err = strconv.Unquote(`"` + strings.TrimSuffix(inner[1:], inner[:1]) + `"`)
		} else {
			inner, p.ranges = strings.CutPrefix(inner, "range ")
			p.path, err = parsePath(inner)
		}
		if err == nil && p.ranges {
			if p.body, text, ended, err = parseParts(text); err == nil && !ended {
				err = errors.New("{range} without {end}")
			}
		}
		if err != nil {
			return nil, "", false, err
		}
		t = append(t, p)
	}
	return t, "", false, nil
}

var pathToken = match.MustCompile(`"(?:[^"\\]|\\.)*"|'[^']*'|\d+\.\d+|\.\.?(?:\\.|[\w/-])+`)

// parsePath rewrites oc's dialect, whose names may hold "-", "/" and "\.", as RFC 9535.
func parsePath(expr string) (*jsonpath.Path, error) {
	standard := strings.TrimSuffix(strings.TrimLeft(strings.TrimSpace(expr), "$@"), ".")
	if standard != "" && standard[0] != '.' && standard[0] != '[' {
		standard = "." + standard
	}
	standard = pathToken.ReplaceAllStringFunc(standard, func(token string) string {
		if token[0] != '.' {
			return strings.ReplaceAll(token, `\.`, ".")
		}
		name, descends := strings.CutPrefix(token[1:], ".")
		token = "[" + strconv.Quote(strings.ReplaceAll(name, `\`, "")) + "]"
		if descends {
			return ".." + token
		}
		return token
	})
	path, err := jsonpath.Parse("$" + strings.ReplaceAll(standard, "[]", "[0]"))
	if err != nil {
		return nil, fmt.Errorf("bad JSONPath %q: %w", expr, err)
	}
	return path, nil
}

// apply fills the template from data. What a path does not find is left empty.
func (t standardTemplate) apply(data any) string {
	var out strings.Builder
	for _, p := range t {
		out.WriteString(p.text)
		if p.path == nil {
			continue
		}
		found := p.path.Select(data)
		if len(found) == 1 && p.ranges {
			if list, ok := found[0].([]any); ok {
				found = list
			}
		}
		for i, v := range found {
			switch {
			case p.ranges:
				out.WriteString(p.body.apply(v))
			case i > 0:
				out.WriteString(" " + plain(v))
			default:
				out.WriteString(plain(v))
			}
		}
	}
	return out.String()
}

func plain(v any) string {
	if text, ok := v.(string); ok || v == nil {
		return text
	}
	text, _ := json.Marshal(v) // it came from JSON's own types
	return string(text)
}
