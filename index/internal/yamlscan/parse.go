package yamlscan

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"inquest/internal/base/match"

	"github.com/tidwall/gjson"
	"gopkg.in/yaml.v3"
)

// Limits on one document or list item.
const (
	MaxSize  = 64 << 20
	MaxDepth = 200
)

// An Error is text that could not be read.
type Error struct {
	Line   int
	Reason string
	// Alias is set where an anchor is unknown; it may lie in another item of the list.
	Alias bool
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

var (
	errTooDeep  = fmt.Errorf("nested deeper than the limit of %d levels", MaxDepth)
	errTooLarge = fmt.Errorf("larger than the limit of %d MiB for one object", MaxSize>>20)
	errAliases  = errors.New("its aliases expand past the limit")
)

// Parse reads one YAML or JSON document that starts on the given line.
// Strings in the result may share memory with text.
func Parse(text string, line int, want Fields) (*Node, *Error) { return parse(text, line, want, nil) }

func parse(text string, line int, want Fields, nodes *arena) (*Node, *Error) {
	if LooksLikeJSON(text) {
		if tooDeep(text) {
			return nil, &Error{Line: line, Reason: errTooDeep.Error()}
		}
		if gjson.Valid(text) {
			return parseJSON(text, line, want), nil
		}
	} else if n, _ := scanInto(nodes, text, line, want); n != nil {
		return n, nil
	}
	n, err := reference(text, line)
	if err != nil {
		if LooksLikeJSON(text) {
			return nil, jsonError(text, line)
		}
		return nil, err
	}
	n.prune(want)
	return n, nil
}

// Salvage returns the start of a text that Parse refused: the lines before the first bad one.
func Salvage(text string) string {
	_, stop := scan(text, 1, Fields{})
	for range 3 { // the bad line may belong to a value that began a little earlier
		end := 0
		for line := 1; line < stop; line++ {
			end += strings.IndexByte(text[end:], '\n') + 1
		}
		n, earlier := scan(text[:end], 1, Fields{})
		if n != nil {
			return text[:end]
		}
		stop = min(earlier, stop-1)
	}
	return ""
}

var errorLine = match.MustCompile(`^yaml: (?:line (\d+): )?`)

// maxGeneralValues bounds yaml.v3, which takes hundreds of bytes for each value that it reads.
const maxGeneralValues = 1_000_000

// reference reads text with yaml.v3.
func reference(text string, line int) (*Node, *Error) {
	if strings.Count(text, ",")+strings.Count(text, "\n") > maxGeneralValues {
		return nil, &Error{Line: line, Reason: "not in plain block style, and past the limit of a million lines and commas for other YAML"}
	}
	var doc yaml.Node
	if err := decodeOne(text, &doc); err != nil {
		at, reason := line, err.Error()
		if m := errorLine.FindStringSubmatch(reason); m != nil {
			n, _ := strconv.Atoi(m[1])
			_, stop := scan(text, 1, Fields{})
			at, reason = line+max(n, stop, 1)-1, reason[len(m[0]):]
		}
		last := line + strings.Count(strings.TrimSuffix(text, "\n"), "\n")
		return nil, &Error{Line: min(at, last), Reason: "not valid YAML: " + reason, Alias: strings.HasPrefix(reason, "unknown anchor")}
	}
	if len(doc.Content) == 0 {
		return &Node{line: int32(line)}, nil
	}
	c := converter{firstLine: line, budget: 16<<20 + nodeCost*len(text)/2}
	n, err := c.convert(doc.Content[0], 0)
	if err != nil {
		return nil, &Error{Line: line, Reason: err.Error()}
	}
	return &n, nil
}

// decodeOne is yaml.Unmarshal, except that it notices text which cannot be part of the document.
func decodeOne(text string, doc *yaml.Node) error {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	err := decoder.Decode(doc)
	if err == nil {
		err = decoder.Decode(new(yaml.Node))
	}
	return ignoreEOF(err)
}

// nodeCost is about what a Node weighs in bytes, beside its text.
const nodeCost = 64

// A converter expands aliases, within a budget of bytes that grows with the text.
type converter struct {
	firstLine int
	budget    int
}

func (c *converter) convert(y *yaml.Node, depth int) (Node, error) {
	c.budget -= nodeCost + len(y.Value)
	if c.budget < 0 {
		return Node{}, errAliases
	}
	if y.Kind == yaml.AliasNode {
		return c.convert(y.Alias, depth)
	}
	n := Node{line: int32(c.firstLine + y.Line - 1)}
	if y.Kind == yaml.ScalarNode {
		switch {
		case y.ShortTag() == "!!null":
		case y.Style == 0 || y.ShortTag() != "!!str":
			n.kind, n.text = Plain, y.Value
		default:
			n.kind, n.text = String, y.Value
		}
		return n, nil
	}
	if depth == MaxDepth {
		return n, errTooDeep
	}
	if y.Kind == yaml.MappingNode {
		return c.convertMap(y, n, depth)
	}
	n.kind = List
	for _, element := range y.Content {
		kid, err := c.convert(element, depth+1)
		if err != nil {
			return n, err
		}
		n.kids = append(n.kids, kid)
	}
	return n, nil
}

func (c *converter) convertMap(y *yaml.Node, n Node, depth int) (Node, error) {
	n.kind = Map
	var merged []Node // they go last, so that the map's own keys win
	for i := 0; i+1 < len(y.Content); i += 2 {
		key := y.Content[i]
		kid, err := c.convert(y.Content[i+1], depth+1)
		switch {
		case err != nil:
			return n, err
		case key.Tag != "!!merge":
			kid.key, kid.line = key.Value, int32(c.firstLine+key.Line-1)
			n.kids = append(n.kids, kid)
		case kid.kind == List:
			for _, m := range kid.kids {
				merged = append(merged, m.kids...)
			}
		default:
			merged = append(merged, kid.kids...)
		}
	}
	n.kids = append(n.kids, merged...)
	return n, nil
}
