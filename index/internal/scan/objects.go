package scan

import (
	"cmp"
	"io"
	"strconv"

	"inquest/index/internal/kinds"
	"inquest/index/internal/layout"
	"inquest/index/internal/logline"
	"inquest/index/internal/yamlscan"
)

const (
	commonFields = `apiVersion kind metadata.name metadata.namespace metadata.resourceVersion metadata.creationTimestamp
		metadata.ownerReferences.apiVersion metadata.ownerReferences.kind metadata.ownerReferences.name
		metadata.ownerReferences.controller metadata.continue items name namespace `
	envFields = " spec.template.spec.containers.env spec.template.spec.initContainers.env"
)

// A decoder takes from one kind of object what the index needs of all of them.
type decoder struct {
	fields yamlscan.Fields
	decode func(r *fileReader, o *Object, v *yamlscan.Node)
}

func newDecoder(fields string, decode func(*fileReader, *Object, *yamlscan.Node)) *decoder {
	if fields != eventFields && fields != podFields {
		fields = statusFields + fields
	}
	return &decoder{fields: yamlscan.Select(commonFields + fields), decode: decode}
}

var (
	plainDecoder    = newDecoder("", func(*fileReader, *Object, *yamlscan.Node) {})
	workloadDecoder = newDecoder(envFields, findCredentials)
	settingsDecoder = newDecoder("spec secret additionalSecrets", findCredentials)

	decoders = map[string]*decoder{
		"Event":                    newDecoder(eventFields, decodeEvent),
		"Pod":                      newDecoder(podFields, decodePod),
		"Secret":                   newDecoder("data stringData metadata.annotations metadata.labels", decodeSecret),
		"CustomResourceDefinition": newDecoder("spec.group spec.names spec.scope", decodeDefinition),

		"Deployment": workloadDecoder, "DaemonSet": workloadDecoder, "StatefulSet": workloadDecoder,
		"ReplicaSet": workloadDecoder, "Job": workloadDecoder, "DeploymentConfig": workloadDecoder,

		"OAuthClient": settingsDecoder, "Config": settingsDecoder, "Proxy": settingsDecoder, "MachineConfig": settingsDecoder,
	}
)

func decoderFor(kind string) *decoder { return cmp.Or(decoders[kind], plainDecoder) }

// addObject adds the object v, which was parsed from p. The result is valid until the next call.
func addObject(r *fileReader, p yamlscan.Piece, v *yamlscan.Node, apiVersion, kind string) *Object {
	meta := v.Get("metadata")
	if kind == "Event" && kinds.GroupOf(apiVersion) == "events.k8s.io" { // another view of the same object
		apiVersion = "v1"
	}
	namespace, name := meta.Text("namespace"), meta.Text("name")
	if meta == nil { // as Insights writes an operator's settings
		namespace, name = v.Text("namespace"), v.Text("name")
	}
	r.out.Objects = append(r.out.Objects, Object{
		Ref:     r.ref(apiVersion, kind, namespace, name),
		Created: r.time(meta, "creationTimestamp"),
		Line:    p.Line,
		Text:    textOf(p),
		Suspect: p.Suspect,
	})
	o := &r.out.Objects[len(r.out.Objects)-1]
	o.ResourceVersion, _ = strconv.ParseUint(meta.Text("resourceVersion"), 10, 64)
	for _, owner := range meta.Each("ownerReferences") {
		if o.Owner == nil || owner.Bool("controller") {
			o.Owner = new(r.ref(owner.Text("apiVersion"), owner.Text("kind"), o.Ref.Namespace, owner.Text("name")))
		}
	}
	if known := kinds.Known[kind]; known == nil || known.Group == o.Ref.Group {
		decoderFor(kind).decode(r, o, v)
	}
	if o.Event == nil && o.Pod == nil {
		o.Status = readStatus(r, v)
	}
	return o
}

func textOf(p yamlscan.Piece) Text {
	return Text{Offset: p.Offset, Size: int32(len(p.Text)), Line: int32(p.Line), Item: p.Item}
}

func decodeDefinition(r *fileReader, o *Object, v *yamlscan.Node) {
	names := v.Get("spec", "names")
	k := &kinds.Kind{
		Group:      r.text(v, "spec", "group"),
		Name:       r.text(names, "kind"),
		Namespaced: v.Text("spec", "scope") != "Cluster",
	}
	k.Plural = cmp.Or(r.text(names, "plural"), kinds.PluralOf(k.Name))
	for _, short := range names.Each("shortNames") {
		k.ShortNames = append(k.ShortNames, r.text(short))
	}
	for _, category := range names.Each("categories") {
		k.Categories = append(k.Categories, r.text(category))
	}
	o.Definition = k
}

// Conditions reads status.conditions from an object. The strings are those of v.
func Conditions(v *yamlscan.Node) (conditions []Condition) {
	for _, item := range v.Each("status", "conditions") {
		c := Condition{
			Type: item.Text("type"), Status: item.Text("status"), Reason: item.Text("reason"), Message: item.Text("message"),
			Since: cmp.Or(logline.ParseTime(item.Text("lastTransitionTime")), logline.ParseTime(item.Text("lastUpdateTime"))),
			Line:  item.Line(),
		}
		switch c.Status { // a tool that rewrote the YAML may have taken the status for a boolean
		case "true":
			c.Status = "True"
		case "false":
			c.Status = "False"
		case "":
			c.Status = "Unknown"
		}
		if c.Type != "" {
			conditions = append(conditions, c)
		}
	}
	return conditions
}

// readForm adds the objects of a file that has them in another form than the API's.
func readForm(r *fileReader) error {
	text, err := io.ReadAll(io.LimitReader(r.source.Open(), yamlscan.MaxSize))
	if err != nil {
		return err
	}
	if r.source.Size > yamlscan.MaxSize {
		r.damage(0, "only the first 64 MiB were read for objects")
	}
	drafts, unread := layout.Translate(r.out.Place, r.source.Path, string(text))
	for _, u := range unread {
		r.out.Problems = append(r.out.Problems, Problem{Line: u.Line, Damage: u.Damage, Message: u.Why})
	}
	for _, draft := range drafts {
		parts := draft.Flatten()
		if v := yamlscan.Build(parts); v.Text("metadata", "name") != "" {
			addObject(r, yamlscan.Piece{Line: v.Line()}, v, v.Text("apiVersion"), v.Text("kind")).Parts = parts
		} else {
			r.note(v.Line(), "not read: a "+v.Text("kind")+" that has no name")
		}
	}
	return nil
}
