// Package yamlscan reads YAML and JSON documents into small trees, keeping only
// the fields asked for.
//
// A scanner handles the block style that oc writes. Whatever it is unsure of
// goes to yaml.v3, which is also its reference in tests.
package yamlscan

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// Kind is the shape of a Node.
type Kind uint8

// The kinds of node. A plain scalar was not quoted, so it may be a number or a boolean.
const (
	Null Kind = iota
	Plain
	String
	Map
	List
)

// A Node is one value of a document. Its methods accept nil, which stands for a
// missing value, so that lookups can be chained without checks.
type Node struct {
	key  string
	text string
	kids []Node
	line int32
	kind Kind
}

// Get follows a path of map keys.
func (n *Node) Get(path ...string) *Node {
next:
	for _, key := range path {
		if n.IsMap() {
			for i := range n.kids {
				if n.kids[i].key == key {
					n = &n.kids[i]
					continue next
				}
			}
		}
		return nil
	}
	return n
}

// Text returns the scalar at path, or "".
func (n *Node) Text(path ...string) string {
	n = n.Get(path...)
	if n == nil {
		return ""
	}
	return n.text
}

// Int returns the number at path, or 0.
func (n *Node) Int(path ...string) int {
	text := n.Text(path...)
	if text == "" {
		return 0
	}
	if i, err := strconv.Atoi(text); err == nil {
		return i
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(f) < math.MaxInt32 {
		return int(f)
	}
	return 0
}

// Bool reports whether the value at path is true.
func (n *Node) Bool(path ...string) bool { return strings.EqualFold(n.Text(path...), "true") }

// Each returns the elements of the list, or the values of the map, at path.
func (n *Node) Each(path ...string) []*Node {
	n = n.Get(path...)
	if n == nil || len(n.kids) == 0 {
		return nil
	}
	kids := make([]*Node, len(n.kids))
	for i := range kids {
		kids[i] = &n.kids[i]
	}
	return kids
}

// Key returns the key of n in its map.
func (n *Node) Key() string {
	if n == nil {
		return ""
	}
	return n.key
}

// Line returns the line of n's key or, without one, the line where n starts.
func (n *Node) Line() int {
	if n == nil {
		return 0
	}
	return int(n.line)
}

// IsMap reports whether n is a map.
func (n *Node) IsMap() bool { return n != nil && n.kind == Map }

// IsList reports whether n is a list.
func (n *Node) IsList() bool { return n != nil && n.kind == List }

// Interface returns n as encoding/json would decode it with UseNumber.
func (n *Node) Interface() any {
	if n == nil {
		return nil
	}
	switch n.kind {
	case Map:
		m := make(map[string]any, len(n.kids))
		for i := len(n.kids) - 1; i >= 0; i-- {
			m[n.kids[i].key] = n.kids[i].Interface()
		}
		return m
	case List:
		list := make([]any, len(n.kids))
		for i := range list {
			list[i] = n.kids[i].Interface()
		}
		return list
	case Plain:
		switch tag := (&yaml.Node{Kind: yaml.ScalarNode, Value: n.text}).ShortTag(); {
		case tag == "!!bool":
			return n.Bool()
		case (tag == "!!int" || tag == "!!float") && json.Valid([]byte(n.text)):
			return json.Number(n.text)
		}
		return n.text
	case String:
		return n.text
	}
	return nil
}

// Fields chooses map keys to keep, at every level. Lists pass it on to their
// elements. A nil Fields keeps everything.
type Fields map[string]Fields

// Select builds Fields from dotted paths, separated by spaces.
func Select(paths string) Fields {
	root := Fields{}
	for path := range strings.FieldsSeq(paths) {
		keys := strings.Split(path, ".")
		at := root
		for _, key := range keys[:len(keys)-1] {
			if _, ok := at[key]; !ok {
				at[key] = Fields{}
			}
			at = at[key]
			if at == nil {
				break
			}
		}
		if at != nil {
			at[keys[len(keys)-1]] = nil
		}
	}
	return root
}

func (f Fields) pick(key string) (sub Fields, keep bool) {
	if f == nil {
		return nil, true
	}
	sub, keep = f[key]
	return sub, keep
}

func (n *Node) prune(want Fields) {
	if want == nil {
		return
	}
	var kept []Node
	for _, kid := range n.kids {
		sub, keep := want, true
		if n.kind == Map {
			sub, keep = want.pick(kid.key)
		}
		if keep {
			kid.prune(sub)
			kept = append(kept, kid)
		}
	}
	n.kids = kept
}
