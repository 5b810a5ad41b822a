package index

import (
	"cmp"
	"io"
	"strconv"
	"strings"

	"inquest/index/internal/yamlscan"
)

const (
	commonFields = `apiVersion kind metadata.name metadata.namespace metadata.resourceVersion metadata.creationTimestamp
		metadata.ownerReferences.apiVersion metadata.ownerReferences.kind metadata.ownerReferences.name
		metadata.ownerReferences.controller items `
	envFields = " spec.template.spec.containers.env spec.template.spec.initContainers.env"
)

// A decoder takes from one kind of object what the index needs of all of them.
type decoder struct {
	fields yamlscan.Fields
	decode func(w *worker, o *Object, v *Value)
}

func newDecoder(fields string, decode func(*worker, *Object, *Value)) *decoder {
	return &decoder{yamlscan.Select(commonFields + fields), decode}
}

var (
	plainDecoder    = newDecoder("", func(*worker, *Object, *Value) {})
	workloadDecoder = newDecoder(envFields, (*worker).findCredentials)
	settingsDecoder = newDecoder("spec secret additionalSecrets", (*worker).findCredentials)

	decoders = map[string]*decoder{
		"Event":                    newDecoder(eventFields, (*worker).decodeEvent),
		"Pod":                      newDecoder(podFields, (*worker).decodePod),
		"Secret":                   newDecoder("data stringData metadata.annotations metadata.labels", (*worker).decodeSecret),
		"CustomResourceDefinition": newDecoder("spec.group spec.names spec.scope", (*worker).decodeDefinition),

		"Deployment": workloadDecoder, "DaemonSet": workloadDecoder, "StatefulSet": workloadDecoder,
		"ReplicaSet": workloadDecoder, "Job": workloadDecoder, "DeploymentConfig": workloadDecoder,
		"OAuthClient": settingsDecoder, "Config": settingsDecoder, "Proxy": settingsDecoder, "MachineConfig": settingsDecoder,
	}
)

func decoderFor(kind string) *decoder { return cmp.Or(decoders[kind], plainDecoder) }

// A documentReader finds the objects in one YAML or JSON file.
type documentReader struct {
	*worker
	file     source
	kindless []yamlscan.Piece // items that wait for their list to say its kind
	lastKind string
	aliased  bool
	failures int
}

// mostFailures bounds the problems listed for one file.
const mostFailures = 20

func (r *documentReader) read() {
	defer r.survive(r.file.at(1))
	objects, problems := len(r.objects), len(r.problems)
	err := yamlscan.Split(r.file.Open(), r.readPiece)
	if r.aliased && r.file.Size <= yamlscan.MaxSize { // items share anchors, so they must be parsed together
		var text []byte
		if text, err = io.ReadAll(r.file.Open()); err == nil {
			if v, err := yamlscan.Parse(string(text), 1, nil); err == nil {
				r.objects, r.problems, r.failures = r.objects[:objects], r.problems[:problems], 0
				r.readWhole(v)
			}
		}
	}
	if err != nil {
		r.damage(r.file.at(0), err.Error())
	}
	if more := r.failures - mostFailures; more > 0 {
		r.damage(r.file.at(r.file.Lines), strconv.Itoa(more)+" more parts of this file could not be read")
	}
}

func (r *documentReader) fail(line int, reason string) {
	r.failures++
	if r.failures <= mostFailures {
		r.damage(r.file.at(line), reason)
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
	guess := decoderFor(cmp.Or(p.Kind(), r.lastKind))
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
	switch kind := v.Text("kind"); {
	case p.List:
		r.endList(v)
	case !p.Item && v.IsList(), isList(v):
		if v, err = p.Clone().Parse(nil); err == nil {
			r.readWhole(v)
		}
	case v.Text("metadata", "name") == "":
		r.readOther(p, v)
	case kind == "" && p.Item:
		r.kindless = append(r.kindless, p.Clone())
	case kind != "":
		r.lastKind = r.keep(kind)
		if decoderFor(kind) != guess {
			v, _ = p.Parse(decoderFor(kind).fields)
		}
		r.addObject(p, v, v.Text("apiVersion"), kind)
	}
}

func isList(v *Value) bool { return v.Get("items").IsList() && v.Text("metadata", "name") == "" }

// readOther deals with a piece that is no named object.
func (r *documentReader) readOther(p yamlscan.Piece, v *Value) {
	kind := v.Text("kind")
	switch {
	case strings.Contains(p.Text, "alertname"):
		if v, err := p.Parse(nil); err == nil {
			r.readAlerts(r.file, v)
		}
	case p.Suspect, strings.HasSuffix(kind, "List"), v.Get("items") != nil && kind != "", kind == "Status":
	case !p.Item && (v.Text() != "" || strings.HasPrefix(strings.ToLower(p.Text), "error")):
		r.fail(p.Line, "holds a message or a web page where objects were expected")
	case (p.Item || hintOf(r.file.Path).inLayout) && (kind != "" || v.Get("apiVersion") != nil): // other tools' files have neither
		r.fail(p.Line, "not a Kubernetes object, or one that is cut short: it has no kind and name")
	}
}

func (r *documentReader) endList(list *Value) {
	apiVersion, kind := r.itemKind(list)
	for _, p := range r.kindless {
		if v, _ := p.Parse(decoderFor(kind).fields); kind != "" {
			r.addObject(p, v, cmp.Or(v.Text("apiVersion"), apiVersion), kind)
		} else {
			r.fail(p.Line, "an item of the list has no kind, and nothing says what it is")
		}
	}
	r.kindless = nil
}

// itemKind says what the items of a list are when they do not: by the list, by their neighbours, or by the path.
func (r *documentReader) itemKind(list *Value) (apiVersion, kind string) {
	if kind := strings.TrimSuffix(list.Text("kind"), "List"); kind != "" {
		return list.Text("apiVersion"), kind
	}
	name := r.file.Path[strings.LastIndexByte(r.file.Path, '/')+1:]
	if k := knownKind(cmp.Or(hintOf(r.file.Path).plural, stem(name))); k != nil && r.lastKind == "" {
		return "", k.Name
	}
	return "", r.lastKind
}

// readWhole takes the items of a list that could only be parsed in one piece.
func (r *documentReader) readWhole(list *Value) {
	apiVersion, listed := r.itemKind(list)
	items := list.Each("items")
	if list.IsList() {
		items = list.Each()
	}
	for _, v := range items {
		if isList(v) {
			r.readWhole(v)
		} else if kind := cmp.Or(v.Text("kind"), listed); kind != "" && v.Text("metadata", "name") != "" {
			r.addObject(yamlscan.Piece{Line: v.Line()}, v, cmp.Or(v.Text("apiVersion"), apiVersion), kind).whole = v
		}
	}
}

func (r *documentReader) addObject(p yamlscan.Piece, v *Value, apiVersion, kind string) *Object {
	meta := v.Get("metadata")
	if kind == "Event" && groupOf(apiVersion) == "events.k8s.io" { // another view of the same object
		apiVersion = "v1"
	}
	o := &Object{
		Ref:     r.keepRef(apiVersion, kind, meta.Text("namespace"), meta.Text("name")),
		Created: r.time(meta, "creationTimestamp"), Origin: r.file.at(p.Line),
		suspect: p.Suspect, item: p.Item, size: int32(len(p.Text)), offset: p.Offset, file: r.file.File,
	}
	o.version, _ = strconv.ParseUint(meta.Text("resourceVersion"), 10, 64)
	for _, owner := range meta.Each("ownerReferences") {
		if o.Owner == nil || owner.Bool("controller") {
			o.Owner = new(r.keepRef(owner.Text("apiVersion"), owner.Text("kind"), o.Namespace, owner.Text("name")))
		}
	}
	if known := knownKinds[kind]; known == nil || known.Group == o.Group {
		decoderFor(kind).decode(r.worker, o, v)
	}
	r.objects = append(r.objects, o)
	return o
}

func (w *worker) keepRef(apiVersion, kind, namespace, name string) Ref {
	return normalRef(w.keep(apiVersion), w.keep(kind), w.keep(namespace), w.keep(name))
}
