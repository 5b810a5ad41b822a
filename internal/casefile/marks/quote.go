package marks

import (
	"strings"

	"inquest/index"
	"inquest/internal/casefile/mask"
)

// LineText returns a line of a file with credentials masked, also where only its surroundings show that it
// holds one: a Secret's data, the value under a name, the middle of a private key.
func (n *Notebook) LineText(at index.Origin) (string, error) {
	const reach = 60 // more than the lines of a 4096-bit key
	var around []string
	var line string
	for l, err := range fileLines(n.c.Raw.File(at), at.Line-reach) {
		if err != nil {
			return "", err
		}
		if l.number > at.Line+reach {
			break
		}
		if l.number == at.Line {
			line = l.text
		}
		around = append(around, l.text)
	}
	masked := n.masker().Mask(line)
	if field, secret := n.asField(at, masked); secret {
		return field, nil
	}
	if !n.survives(masked, around) {
		return mask.Redacted, nil
	}
	return masked, nil
}

// survives reports whether a line is still there once the lines around it are masked with it. A text within a
// YAML file may show what it is only without the indentation of its block, so each indentation is tried.
func (n *Notebook) survives(line string, around []string) bool {
	const deepest = 16
	depth := min(len(line)-len(strings.TrimLeft(line, " ")), deepest)
	for indent := 0; indent <= depth; indent += 2 {
		var text strings.Builder
		for _, other := range around {
			text.WriteString(strings.TrimPrefix(other, strings.Repeat(" ", indent)) + "\n")
		}
		if !strings.Contains(n.masker().Mask(text.String()), strings.TrimSpace(line)) {
			return false
		}
	}
	return true
}

// asField masks a line by the field of an object that it belongs to. It reports whether that field holds a credential
// which the line may still show.
func (n *Notebook) asField(at index.Origin, line string) (text string, secret bool) {
	o := n.objectAt(at)
	if o == nil {
		return "", false
	}
	root, err := o.Decode()
	if err != nil {
		return "", false
	}
	path := []*index.Value{root}
	for v := lastUpTo(root, at.Line); v != nil; v = lastUpTo(v, at.Line) {
		path = append(path, v)
	}
	field := path[len(path)-1]
	masked := n.masker().MaskValue(o.Ref, path)
	switch {
	case masked == field.Text() || strings.Contains(masked, strings.TrimSpace(line)):
		return "", false
	case field.Line() == at.Line && field.Key() != "" && !strings.Contains(masked, "\n"):
		return field.Key() + ": " + masked, true
	}
	return mask.Redacted, true
}

// objectAt returns the last object of a file that starts no later than a line.
func (n *Notebook) objectAt(at index.Origin) (found *index.Object) {
	if n.c.Raw.LogAt(at) != nil {
		return nil
	}
	for _, kind := range n.c.Raw.Kinds() {
		for _, o := range n.c.Raw.OfKind(kind) {
			inFile := o.Origin.File == at.File && o.Origin.Archive == at.Archive
			if inFile && o.Origin.Line <= at.Line && (found == nil || o.Origin.Line > found.Origin.Line) {
				found = o
			}
		}
	}
	return found
}

// lastUpTo returns the last part of v that starts no later than a line, or nil.
func lastUpTo(v *index.Value, line int) (last *index.Value) {
	for _, part := range v.Each() {
		if part.Line() <= line {
			last = part
		}
	}
	return last
}
