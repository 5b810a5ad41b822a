package trial

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"inquest/internal/testing/score"
)

// An Edit is a change to one field that breaks nothing.
type Edit struct {
	Object Target    `yaml:"object"` // as in "Deployment.apps shop/web" or "Node worker-0"
	Patch  object    `yaml:"patch"`  // a merge patch with one value; a list counts as one
	By     string    `yaml:"by"`     // the field manager
	At     time.Time `yaml:"at"`
}

// A Target names an object, as KIND[.GROUP] [NAMESPACE/]NAME.
type Target struct{ id identity }

var targetForm = regexp.MustCompile(`^(\w+)(?:\.(\S+))? (?:(\S+)/)?(\S+)$`)

// UnmarshalYAML reads a target from a string.
func (t *Target) UnmarshalYAML(node *yaml.Node) error {
	parts := targetForm.FindStringSubmatch(node.Value)
	if parts == nil {
		return fmt.Errorf("%q is not KIND[.GROUP] [NAMESPACE/]NAME", node.Value)
	}
	t.id = identity{cmp.Or(parts[2], "core"), parts[1], parts[3], parts[4]}
	return nil
}

func (t Target) String() string { return t.id.kind + " " + t.id.name }

// keys gives the path to the patch's value, or nil if it has not exactly one.
func (e Edit) keys() (keys []string) {
	for level := e.Patch; level != nil; level = child(level, keys[len(keys)-1]) {
		if len(level) != 1 {
			return nil
		}
		for key := range level {
			keys = append(keys, key)
		}
	}
	return keys
}

// answer matches the edited field and what is in it.
func (e Edit) answer() score.Answer {
	id := e.Object.id
	a := score.Answer{Kind: id.kind, Namespace: id.namespace, Name: regexp.QuoteMeta(id.name), Field: "^" + regexp.QuoteMeta(strings.Join(e.keys(), "."))}
	if id.group != "core" {
		a.Group = id.group
	}
	return a
}

// perform makes an edit, and refuses one that could not have left its mark in a gather that ends at now.
func (g *gather) perform(e Edit, now time.Time) error {
	if e.keys() == nil || e.By == "" || e.At.After(now) {
		return errors.New("it needs a patch of one value, a manager, and a time before the gather's end")
	}
	old, err := g.edit(e.Object.id, e.applyTo)
	metadata := child(old, "metadata")
	switch {
	case old == nil:
		return cmp.Or(err, errors.New("no such object"))
	case !e.At.After(timeOf(metadata["creationTimestamp"])):
		return errors.New("the object did not exist yet")
	case slices.Equal(encode(old), encode(merge(old, e.Patch))):
		return errors.New("it changes nothing")
	case slices.ContainsFunc(items(metadata["managedFields"]), func(entry any) bool { return text(asObject(entry), "manager") == e.By }):
		return errors.New("that manager has written the object before, and the API server would keep only the later time")
	}
	return nil
}

// applyTo returns the object as the API server would store it after the edit, once its controller has seen it.
func (e Edit) applyTo(old object) object {
	keys := e.keys()
	owned := object{}
	for _, key := range slices.Backward(keys) {
		owned = object{"f:" + key: owned}
	}
	var entries []any
	for _, entry := range items(child(old, "metadata")["managedFields"]) {
		entries = append(entries, merge(asObject(entry), object{"fieldsV1": disown(child(asObject(entry), "fieldsV1"), keys)}))
	}
	entry := object{"apiVersion": old["apiVersion"], "fieldsType": "FieldsV1", "fieldsV1": owned, "manager": e.By, "operation": "Update", "time": e.At}
	later := slices.IndexFunc(entries, func(other any) bool { return timeOf(asObject(other)["time"]).After(e.At) })
	if later < 0 {
		later = len(entries)
	}
	metadata := object{"managedFields": slices.Insert(entries, later, any(entry))}
	patch := object{"metadata": metadata}

	// Metadata does not count toward the generation, except for a Deployment's annotations.
	counts := keys[0] != "metadata" || e.Object.id.kind == "Deployment" && slices.Contains(keys, "annotations")
	if generation, ok := child(old, "metadata")["generation"].(int); ok && counts {
		metadata["generation"] = generation + 1
		if child(old, "status")["observedGeneration"] == generation {
			patch["status"] = object{"observedGeneration": generation + 1}
		}
	}
	return merge(merge(old, e.Patch), patch)
}

// disown gives the patch that takes a field out of a fieldsV1.
func disown(set object, keys []string) object {
	switch key := "f:" + keys[0]; {
	case set[key] == nil:
		return object{}
	case len(keys) == 1:
		return object{key: nil}
	default:
		return object{key: disown(child(set, key), keys[1:])}
	}
}
