package index

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"inquest/archive"
	"inquest/index/internal/yamlscan"
)

// A Value is a part of an object. Its methods accept nil, which stands for a
// missing field, so lookups chain: v.Get("spec").Text("nodeName").
type Value = yamlscan.Node

// An Object is one Kubernetes object. Of several copies, the index keeps the
// one with the highest resourceVersion. Its content is read on demand.
type Object struct {
	Ref
	Created Time
	Origin  Origin
	// Owner is the object's controller or first owner, or nil.
	Owner *Ref
	// Past is set where only an earlier gather has the object, and a later one would have collected it.
	Past bool

	suspect bool // it may lack its end
	item    bool // its text is an element of a list
	size    int32
	offset  int64
	version uint64
	file    *archive.File
	whole   *Value // kept where the object cannot be parsed apart from its list
	detail  detail
}

// A detail is what was taken from an object while its text was at hand: an
// *Entry for an Event, a *Pod, a *Certificate, or the *Kind that it defines.
type detail interface{ isDetail() }

func (*Entry) isDetail()       {}
func (*Pod) isDetail()         {}
func (*Certificate) isDetail() {}
func (*Kind) isDetail()        {}

// Event returns the entry for an Event object, else nil.
func (o *Object) Event() *Entry {
	e, _ := o.detail.(*Entry)
	return e
}

// Source returns the text of o as it stands in its file, moved to the left
// margin if it is an item of a list. It is "" where o has no text of its own.
func (o *Object) Source() (string, error) {
	text, err := o.text()
	if err != nil || !o.item || yamlscan.LooksLikeJSON(text) {
		return text, err
	}
	dash := strings.IndexByte(text, '-')
	text = text[:dash] + " " + text[dash+1:]
	body := strings.TrimLeft(text, " \r\n")
	margin := text[strings.LastIndexByte(text[:len(text)-len(body)], '\n')+1 : len(text)-len(body)]
	return strings.ReplaceAll(body, "\n"+margin, "\n"), nil
}

func (o *Object) text() (string, error) {
	if o.whole != nil {
		return "", nil
	}
	buf := make([]byte, o.size)
	if n, err := o.file.ReadAt(buf, o.offset); n < len(buf) {
		return "", err
	}
	return string(buf), nil
}

// Decode reads all of o.
func (o *Object) Decode() (*Value, error) {
	if o.whole != nil {
		return o.whole, nil
	}
	text, err := o.text()
	if err != nil {
		return nil, err
	}
	v, parseErr := yamlscan.Piece{Text: text, Line: o.Origin.Line, Item: o.item}.Parse(nil)
	if parseErr != nil {
		return nil, fmt.Errorf("%s: %w", o.Origin.File, parseErr)
	}
	return v, nil
}

// Objects returns the objects of a well-known kind, by namespace and name.
func (ix *Index) Objects(kind string) []*Object {
	return ix.objects[groupKind{RefTo(kind, "", "").Group, kind}]
}

// OfKind returns the objects of k, by namespace and name.
func (ix *Index) OfKind(k *Kind) []*Object { return ix.objects[groupKind{k.Group, k.Name}] }

// Object returns the object that r names, or nil.
func (ix *Index) Object(r Ref) *Object {
	objects := ix.objects[groupKind{r.Group, r.Kind}]
	i, found := slices.BinarySearchFunc(objects, r, func(o *Object, r Ref) int { return compareNames(&o.Ref, &r) })
	if !found {
		return nil
	}
	return objects[i]
}

func compareNames(a, b *Ref) int {
	if a.Namespace != b.Namespace {
		return strings.Compare(a.Namespace, b.Namespace)
	}
	return strings.Compare(a.Name, b.Name)
}

// newestFirst orders the copies of one object.
func newestFirst(a, b *Object) int {
	if a.suspect != b.suspect {
		if a.suspect {
			return 1
		}
		return -1
	}
	if x, y := a.Event(), b.Event(); a.version == b.version && x != nil && y != nil && x.Count != y.Count {
		return cmp.Compare(y.Count, x.Count)
	}
	return cmp.Or(cmp.Compare(b.version, a.version), a.Origin.compare(b.Origin))
}
