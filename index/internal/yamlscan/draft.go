package yamlscan

// A Draft is a value that is put together from text in another form. Each part keeps the line that it came from.
type Draft struct {
	Part
	kids []*Draft
}

// A Part is one node of a flattened Draft. The Size parts after it that are not within one of them are its children.
type Part struct {
	Key, Text  string
	Line, Size int32
	Kind       Kind
}

// NewDraft starts a map.
func NewDraft(line int) *Draft { return &Draft{Part: Part{Line: int32(line), Kind: Map}} }

// At returns the map at a path, and makes what is not there yet.
func (d *Draft) At(line int, path ...string) *Draft {
next:
	for _, key := range path {
		for _, kid := range d.kids {
			if kid.Key == key {
				d = kid
				continue next
			}
		}
		kid := NewDraft(line)
		kid.Key, d.kids = key, append(d.kids, kid)
		d = kid
	}
	return d
}

// Set puts a string at a path, unless it is empty.
func (d *Draft) Set(line int, text string, path ...string) { d.set(line, String, text, path) }

// SetPlain is Set for what may be a number or a boolean.
func (d *Draft) SetPlain(line int, text string, path ...string) { d.set(line, Plain, text, path) }

func (d *Draft) set(line int, kind Kind, text string, path []string) {
	if text != "" {
		leaf := d.At(line, path...)
		leaf.Kind, leaf.Text, leaf.kids = kind, text, nil
	}
}

// Add appends an item to the list at a path. It is an empty map until it is Set.
func (d *Draft) Add(line int, path ...string) *Draft {
	list, item := d.At(line, path...), NewDraft(line)
	list.Kind, list.kids = List, append(list.kids, item)
	return item
}

// Flatten returns the parts, parents first.
func (d *Draft) Flatten() []Part {
	d.Size = int32(len(d.kids))
	parts := []Part{d.Part}
	for _, kid := range d.kids {
		parts = append(parts, kid.Flatten()...)
	}
	return parts
}

// Build makes the Node that some parts were flattened from.
func Build(parts []Part) *Node {
	var next func() Node
	next = func() Node {
		p := parts[0]
		parts = parts[1:]
		n := Node{key: p.Key, text: p.Text, line: p.Line, kind: p.Kind}
		for range p.Size {
			n.kids = append(n.kids, next())
		}
		return n
	}
	return new(next())
}
