package layout

import (
	"slices"
	"strings"

	"inquest/index/internal/yamlscan"
	"inquest/internal/base/match"
)

// Up to Kubernetes 1.11, kubectl cluster-info dump wrote its own structs: keys in capitals, and the metadata among them.

var internalList = match.MustCompile(`^\s*\{\s*(?:"(?:selfLink|resourceVersion)": "[^"]*",\s*)*"Items": `)

// freeKeys are the fields whose keys are a user's own.
var freeKeys = []string{"labels", "annotations", "Selector", "matchLabels", "NodeSelector", "Data"}

// translateInternalList gives the items of such a list, which are of a kind that only the file's name says.
func translateInternalList(kind, text string) (objects []*yamlscan.Draft, unread []Unread) {
	list, err := yamlscan.Parse(text, 1, nil)
	if err != nil {
		return nil, []Unread{{Line: err.Line, Damage: true, Why: err.Reason}}
	}
	if kind == "" && len(list.Each("Items")) > 0 {
		return nil, []Unread{{Line: 1, Why: "not read: a list of objects that state no kind, and whose path does not say it"}}
	}
	for _, item := range list.Each("Items") {
		o := yamlscan.NewDraft(item.Line())
		o.Set(item.Line(), kind, "kind")
		copyStruct(o, item, false)
		objects = append(objects, o)
	}
	return objects, nil
}

func copyStruct(to *yamlscan.Draft, from *yamlscan.Node, free bool) {
	hasMetadata := !free && from.Get("creationTimestamp") != nil
	for _, field := range from.Each() {
		var path []string
		switch key := field.Key(); {
		case from.IsList():
		case free:
			path = []string{key}
		case hasMetadata && key != "" && key == camelCase(key):
			path = []string{"metadata", key}
		default:
			path = []string{camelCase(key)}
		}
		place := to
		if from.IsList() {
			place = to.Add(field.Line())
		}
		if _, isText := field.Interface().(string); isText {
			place.Set(field.Line(), field.Text(), path...)
		} else if len(field.Each()) == 0 {
			place.SetPlain(field.Line(), strings.TrimPrefix(field.Text(), "null"), path...)
		} else {
			copyStruct(place.At(field.Line(), path...), field, slices.Contains(freeKeys, field.Key()))
		}
	}
}

var leadingCapitals = match.MustCompile(`^(?:[A-Z]+s?$|[A-Z]+(?: |$)|[A-Z]+[A-Z][a-z]|[A-Z])`)

// camelCase gives the JSON name of a field from its name in Go or in words: "DNSPolicy", "Last Transition Time".
func camelCase(name string) string {
	end := len(leadingCapitals.FindString(name))
	if end > 2 && end < len(name)+1 && name[end-1] >= 'a' && name[end-2] < 'a' && end != len(name) {
		end -= 2 // the last capital starts the next word
	}
	return strings.ReplaceAll(strings.ToLower(name[:end])+name[end:], " ", "")
}
