package index

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"inquest/archive"
	"inquest/index/internal/intern"
	"inquest/index/internal/scan"
	"inquest/index/internal/yamlscan"
)

// A Value is a part of an object. Its methods accept nil, which stands for a
// missing field, so lookups chain: v.Get("spec").Text("nodeName").
type Value = yamlscan.Node

// An Object is one Kubernetes object. Of several copies, the index keeps that
// of the latest gather. Its content is read on demand.
type Object struct {
	Ref
	Created Time
	Origin  Origin
	// Owner is the object's controller or first owner, or nil.
	Owner *Ref
	// Partial is set where it comes from a view that leaves fields out, such as oc describe. What it lacks is unknown.
	Partial bool

	gather   *gather // of this copy
	lastSeen *gather // the latest with any copy
	past     bool    // it is history, and not the cluster's state
	loose    bool    // no collector wrote its file
	suspect  bool    // it may lack its end
	version  uint64
	file     *archive.File
	text     scan.Text
	// member is set where the object cannot be parsed apart from its list.
	member *listMember
	// parts is its content, where its file has it in another form than the API's.
	parts []yamlscan.Part
	detail
	masker textMasker
	status *scan.Status
}

// A detail is what was taken from an object while its text was at hand. One field at most is set.
type detail struct {
	event       *Entry
	pod         *Pod
	certificate *Certificate
	defines     *Kind
}

// Event returns the entry for an Event object, else nil.
func (o *Object) Event() *Entry { return o.event }

// Source returns the text of o as it stands in its file, moved to the left
// margin if it is an item of a list. It is "" where o has no text of its own,
// and in a masked index where o holds a credential.
func (o *Object) Source() (string, error) {
	if o.member != nil || o.parts != nil {
		return "", nil
	}
	text, err := readText(o.file, o.text)
	if err == nil && o.masker != nil {
		v, err := parseText(o.file, o.text, nil)
		if err != nil || maskedValue(o, v) != v || strings.Contains(text, "#") && o.masker.Mask(text) != text { // in a comment
			return "", err
		}
	}
	if err != nil || !o.text.Item || yamlscan.LooksLikeJSON(text) {
		return text, err
	}
	dash := strings.IndexByte(text, '-')
	text = text[:dash] + " " + text[dash+1:]
	body := strings.TrimLeft(text, " \r\n")
	margin := text[strings.LastIndexByte(text[:len(text)-len(body)], '\n')+1 : len(text)-len(body)]
	return strings.ReplaceAll(body, "\n"+margin, "\n"), nil
}

// Decode reads all of o.
func (o *Object) Decode() (*Value, error) { return o.decode(nil) }

// Metadata reads one field of o's metadata, such as "labels", in a fraction of the time of Decode.
func (o *Object) Metadata(field string) (*Value, error) {
	v, err := o.decode(yamlscan.Fields{"metadata": {field: nil}})
	return v.Get("metadata", field), err
}

// Fields choose parts of an object.
type Fields = yamlscan.Fields

// SelectFields returns the Fields at some dotted paths, which blanks part. A path leads through lists.
func SelectFields(paths string) Fields { return yamlscan.Select(paths) }

// DecodeOnly is Metadata for any fields. It may give others too.
func (o *Object) DecodeOnly(want Fields) (*Value, error) { return o.decode(want) }

// decode reads at least the wanted fields.
func (o *Object) decode(want yamlscan.Fields) (*Value, error) {
	if o.parts != nil {
		return maskedValue(o, yamlscan.Build(o.parts)), nil
	}
	if o.member != nil {
		v, err := o.member.decode()
		return maskedValue(o, v), err
	}
	v, err := parseText(o.file, o.text, want)
	return maskedValue(o, v), err
}

func readText(file *archive.File, at scan.Text) (string, error) {
	buf := make([]byte, at.Size)
	if n, err := file.ReadAt(buf, at.Offset); n < len(buf) {
		return "", err
	}
	return intern.View(buf), nil
}

func parseText(file *archive.File, at scan.Text, want yamlscan.Fields) (*Value, error) {
	text, err := readText(file, at)
	if err != nil {
		return nil, err
	}
	v, parseErr := yamlscan.Piece{Text: text, Line: int(at.Line), Item: at.Item}.Parse(want)
	if parseErr != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, parseErr)
	}
	return v, nil
}

// newObjects makes the objects of one file.
func newObjects(scanned []scan.Object, file sourceFile) []*Object {
	objects := make([]*Object, len(scanned))
	var list *wholeList
	for i := range scanned {
		s := &scanned[i]
		o := &Object{
			Ref: Ref(s.Ref), Created: Time(s.Created), Origin: file.at(s.Line), Owner: (*Ref)(s.Owner),
			gather: file.gather, suspect: s.Suspect, version: s.ResourceVersion, file: file.File, text: s.Text, status: s.Status,
			parts: s.Parts,
		}
		if s.Member != 0 {
			if list == nil || list.text != s.Text {
				list = &wholeList{file: file.File, text: s.Text}
			}
			o.member = &listMember{wholeList: list, position: s.Member - 1}
		}
		switch {
		case s.Event != nil:
			o.event = newEvent(o, s.Event)
		case s.Pod != nil:
			o.pod = newPod(o, s.Pod)
		case s.Certificate != nil:
			o.certificate = newCertificate(o, s.Certificate)
		case s.Definition != nil:
			o.defines = newKind(s.Definition, o)
		}
		objects[i] = o
	}
	return objects
}

// A wholeList is a list whose objects cannot be parsed apart.
type wholeList struct {
	file *archive.File
	text scan.Text

	parsed struct {
		sync.Once
		members []*Value
		err     error
	} `codec:"-"`
}

type listMember struct {
	*wholeList
	position int
}

func (m *listMember) decode() (*Value, error) {
	m.parsed.Do(func() {
		v, err := parseText(m.file, m.text, nil)
		m.parsed.members, m.parsed.err = scan.Members(v), err
	})
	if m.parsed.err != nil {
		return nil, m.parsed.err
	}
	if m.position >= len(m.parsed.members) {
		return nil, errors.New("the file has changed since it was opened")
	}
	return m.parsed.members[m.position], nil
}

func compareNames(a, b *Ref) int {
	if a.Namespace != b.Namespace {
		return strings.Compare(a.Namespace, b.Namespace)
	}
	return strings.Compare(a.Name, b.Name)
}

// ParseValue reads YAML or JSON that a field holds as text. It returns nil where that is not valid.
func ParseValue(text string) *Value {
	v, err := yamlscan.Parse(text, 1, nil)
	if err != nil || text == "" {
		return nil
	}
	return v
}
