package yamlscan

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"
)

// LooksLikeJSON reports whether text starts as a JSON object or array does.
func LooksLikeJSON(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n")
	return text != "" && (text[0] == '{' || text[0] == '[')
}

func tooDeep(text string) bool {
	if strings.Count(text, "{")+strings.Count(text, "[") <= MaxDepth {
		return false
	}
	var n nesting
	for i := range len(text) {
		n.step(text[i])
		if n.depth > MaxDepth {
			return true
		}
	}
	return false
}

// nesting follows brackets and strings through JSON text that may be damaged.
type nesting struct {
	depth             int
	inString, escaped bool
}

func (n *nesting) step(c byte) {
	switch {
	case c == '\n': // no string spans lines, so a lost quote spoils one line only
		n.inString, n.escaped = false, false
	case n.escaped:
		n.escaped = false
	case n.inString:
		n.inString, n.escaped = c != '"', c == '\\'
	case c == '"':
		n.inString = true
	case c == '{' || c == '[':
		n.depth++
	case c == '}' || c == ']':
		n.depth--
	}
}

func jsonError(text string, line int) *Error {
	var raw json.RawMessage
	if err, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &raw)); ok {
		before := strings.TrimRight(text[:min(int(err.Offset), len(text))], "\n")
		return &Error{Line: line + strings.Count(before, "\n"), Reason: "not valid JSON: " + err.Error()}
	}
	return &Error{Line: line, Reason: "not valid JSON"}
}

// parseJSON reads text that is known to be valid.
func parseJSON(text string, line int, want Fields) *Node {
	w := jsonWalker{text: text, line: line}
	root := gjson.Parse(text)
	n := w.convert(root, root.Index, want)
	return &n
}

// A jsonWalker visits values in the order of the text, counting lines as it goes.
type jsonWalker struct {
	text         string
	offset, line int
}

func (w *jsonWalker) convert(r gjson.Result, start int, want Fields) Node {
	if start > w.offset {
		w.line += strings.Count(w.text[w.offset:start], "\n")
		w.offset = start
	}
	n := Node{line: int32(w.line)}
	switch {
	case r.IsObject():
		n.kind = Map
		for key, value := range r.All() {
			if sub, keep := want.pick(key.Str); keep {
				kid := w.convert(value, key.Index, sub)
				kid.key = key.Str
				n.kids = append(n.kids, kid)
			}
		}
	case r.IsArray():
		n.kind = List
		for _, value := range r.All() {
			n.kids = append(n.kids, w.convert(value, value.Index, want))
		}
	case r.Type == gjson.String:
		n.kind, n.text = String, r.Str
	case r.Type != gjson.Null:
		n.kind, n.text = Plain, r.Raw
	}
	return n
}
