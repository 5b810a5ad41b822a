package scan

import (
	"cmp"
	"io"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"inquest/index/internal/kinds"
	"inquest/index/internal/layout"
	"inquest/index/internal/yamlscan"
)

// A documentReader finds the objects in one YAML or JSON file.
type documentReader struct {
	*fileReader
	kindless []yamlscan.Piece // items that wait for their list to say its kind
	lastKind string
	aliased  bool
	failures int
}

// mostFailures bounds the problems listed for one file.
const mostFailures = 20

func readDocuments(file *fileReader) error {
	r := &documentReader{fileReader: file}
	err := yamlscan.Split(r.source.Open(), r.readPiece)
	if r.aliased && r.source.Size <= yamlscan.MaxSize { // items share anchors, so they must be parsed together
		var text []byte
		if text, err = io.ReadAll(r.source.Open()); err == nil {
			whole := yamlscan.Piece{Text: string(text), Line: 1}
			if v, err := whole.Parse(nil); err == nil {
				r.out.Objects, r.out.Problems, r.failures = nil, nil, 0
				r.readWhole(whole, v)
			}
		}
	}
	if more := r.failures - mostFailures; more > 0 {
		r.damage(r.source.Lines, strconv.Itoa(more)+" more parts of this file could not be read")
	}
	r.out.WholeList = r.out.WholeList && r.failures == 0 && err == nil
	return err
}

func (r *documentReader) fail(line int, reason string) {
	r.failures++
	if r.failures <= mostFailures {
		r.damage(line, reason)
	}
}

func (r *documentReader) readPiece(p yamlscan.Piece) {
	if p.Err != nil {
		r.fail(p.Err.Line, p.Err.Reason)
		return
	}
	if p.Item && p.Text == "" {
		return
	}
	guess := decoderFor(cmp.Or(p.Kind(), r.lastKind, r.out.Place.Kind))
	v, err := p.Parse(guess.fields)
	if err != nil {
		r.fail(err.Line, err.Reason)
		r.aliased = r.aliased || err.Alias
		if p.Item && !p.Suspect {
			return
		}
		p.Text, p.Suspect = yamlscan.Salvage(p.Text), true
		if p.Text != "" {
			v, _ = p.Parse(guess.fields)
		}
	}
	kind := v.Text("kind")
	if !p.Item && strings.HasSuffix(kind, "List") && v.Text("metadata", "continue") == "" {
		r.out.WholeList = true
	}
	switch {
	case p.List:
		r.endList(v)
	case !p.Item && v.IsList(), isList(v):
		if v, err = p.Parse(nil); err == nil {
			r.readWhole(p, v)
		}
	case v.Text("metadata", "name") == "":
		r.readOther(p, v)
	case kind == "" && p.Item:
		r.kindless = append(r.kindless, p.Clone())
	case kind == "":
		r.addKindless(p)
	default:
		r.lastKind = r.keep(kind)
		if decoderFor(kind) != guess {
			v, _ = p.Parse(decoderFor(kind).fields)
		}
		addObject(r.fileReader, p, v, v.Text("apiVersion"), kind)
	}
}

// addKindless adds a single object that states no kind, as its place gives it.
func (r *documentReader) addKindless(p yamlscan.Piece) {
	apiVersion, kind := r.placedKind()
	if kind == "" {
		kind = shapeOf(p)
	}
	if kind == "" {
		if !p.Suspect {
			r.note(p.Line, "not read: an object that states no kind, and whose path does not say it")
		}
		return
	}
	if v, err := p.Parse(decoderFor(kind).fields); err == nil {
		addObject(r.fileReader, p, v, cmp.Or(v.Text("apiVersion"), apiVersion), kind)
	}
}

// placedKind returns the kind that the file's path gives, and an API version that has the right group.
func (r *documentReader) placedKind() (apiVersion, kind string) {
	place := r.out.Place
	if place.Kind != "" {
		return place.Group + "/", place.Kind
	}
	if k := kinds.Find(place.Plural); k != nil {
		return "", k.Name
	} else if place.Plural != "" {
		return "", ""
	}
	return "", layout.KindNamedBy(r.source.Path)
}

func shapeOf(p yamlscan.Piece) string {
	v, _ := p.Parse(nil) // what cannot be parsed has no shape
	return layout.KindByShape(v)
}

func isList(v *yamlscan.Node) bool {
	return v.Get("items").IsList() && v.Text("metadata", "name") == ""
}

// readOther deals with a piece that is no named object.
func (r *documentReader) readOther(p yamlscan.Piece, v *yamlscan.Node) {
	kind := v.Text("kind")
	switch {
	case r.out.Place.Kind == "Event" && p.Item && v.Get("lastTimestamp") != nil && v.Get("metadata") == nil:
		addCompactEvent(r.fileReader, p, v)
	case r.out.Place.Layout == layout.Insights && kind != "" && v.Text("name") != "" && v.Get("metadata") == nil:
		addObject(r.fileReader, p, v, v.Text("apiVersion"), kind)
	case strings.Contains(p.Text, "alertname"):
		if v, err := p.Parse(nil); err == nil {
			readAlerts(r.fileReader, v)
		}
	case p.Suspect, strings.HasSuffix(kind, "List"), v.Get("items") != nil && kind != "", kind == "Status":
	case r.out.Place.Area != layout.Resources && gjson.Valid(p.Text): // whole, but of another tool
		if kind != "" && v.Get("apiVersion") != nil && v.Get("metadata") != nil {
			r.note(p.Line, "not read: a "+kind+" that has no name")
		} else if place := r.out.Place; place.Layout == layout.Insights && place.Kind != "" && v.IsMap() {
			r.note(p.Line, "not read: a "+place.Kind+" in a form of Insights' own")
		}
	case !p.Item && (v.Text() != "" || strings.HasPrefix(strings.ToLower(p.Text), "error")):
		r.fail(p.Line, "holds a message or a web page where objects were expected")
	case (p.Item || r.out.Place.Area == layout.Resources) && (kind != "" || v.Get("apiVersion") != nil):
		// The files of other tools have neither.
		r.fail(p.Line, "not a Kubernetes object, or one that is cut short: it has no kind and name")
	}
}

func (r *documentReader) endList(list *yamlscan.Node) {
	apiVersion, listed := r.itemKind(list)
	for _, p := range r.kindless {
		kind := listed
		if kind == "" {
			kind = shapeOf(p)
		}
		if v, _ := p.Parse(decoderFor(kind).fields); kind != "" {
			addObject(r.fileReader, p, v, cmp.Or(v.Text("apiVersion"), apiVersion), kind)
		} else {
			r.fail(p.Line, "an item of the list has no kind, and nothing says what it is")
		}
	}
	r.kindless = nil
}

// itemKind says what the items of a list are when they do not: by the list, by their neighbours, or by the path.
func (r *documentReader) itemKind(list *yamlscan.Node) (apiVersion, kind string) {
	if kind := strings.TrimSuffix(list.Text("kind"), "List"); kind != "" {
		return list.Text("apiVersion"), kind
	}
	if r.lastKind == "" {
		return r.placedKind()
	}
	return "", r.lastKind
}

// readWhole takes the items of a list that could only be parsed in one piece.
func (r *documentReader) readWhole(p yamlscan.Piece, list *yamlscan.Node) {
	position := 0
	eachMember(list, func(list, v *yamlscan.Node) {
		position++
		apiVersion, listed := r.itemKind(list)
		if kind := cmp.Or(v.Text("kind"), listed, layout.KindByShape(v)); kind != "" && v.Text("metadata", "name") != "" {
			o := addObject(r.fileReader, p, v, cmp.Or(v.Text("apiVersion"), apiVersion), kind)
			o.Line, o.Member, o.Suspect = v.Line(), position, false
		} else if v.Text("metadata", "name") != "" && len(r.out.Problems) < mostFailures {
			r.note(v.Line(), "not read: an object that states no kind, and whose path does not say it")
		}
	})
}

// Members returns the items of a list and of the lists within it, as Object.Member counts them.
func Members(list *yamlscan.Node) (members []*yamlscan.Node) {
	eachMember(list, func(_, v *yamlscan.Node) { members = append(members, v) })
	return members
}

func eachMember(list *yamlscan.Node, visit func(list, item *yamlscan.Node)) {
	items := list.Each("items")
	if list.IsList() {
		items = list.Each()
	}
	for _, v := range items {
		if isList(v) {
			eachMember(v, visit)
		} else {
			visit(list, v)
		}
	}
}
