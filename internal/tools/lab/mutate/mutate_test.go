package mutate_test

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"inquest/internal/demo"
	"inquest/internal/kube"
	. "inquest/internal/testing/testkit"
	"inquest/internal/tools/lab/apps"
	"inquest/internal/tools/lab/mutate"
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func picks(seed uint64, n int, objects []mutate.Object) (changes []mutate.Change) {
	for r := seeded(seed); len(changes) < n; {
		changes = append(changes, mutate.Pick(r, objects))
	}
	return changes
}

func objectsOf(t *testing.T, shape apps.Shape) []mutate.Object {
	app, err := apps.New(seeded(1), shape, 1)
	Must(t, err)
	return app.Objects
}

func TestASeedFixesTheChangesAndLeavesTheObjectsAlone(t *testing.T) {
	objects := objectsOf(t, apps.Shapes[0])
	first := picks(7, 50, objects)
	Equal(t, "the same seed", picks(7, 50, objects), first)
	Equal(t, "the objects", objects, objectsOf(t, apps.Shapes[0]))
	if slices.EqualFunc(picks(8, 50, objects), first, func(a, b mutate.Change) bool { return a.Path == b.Path }) {
		t.Error("another seed changes the same fields")
	}
}

func TestEveryKindOfChangeOccursAndCanBeUndone(t *testing.T) {
	var kinds []string
	for _, shape := range apps.Shapes {
		objects := objectsOf(t, shape)
		for _, c := range picks(1, 100, objects) {
			kinds = append(kinds, c.Kind)
			changed := c.Apply(objects)
			if text(t, changed) == text(t, objects) {
				t.Errorf("%s of %s changes nothing", c.Kind, c.Path)
			}
			Equal(t, "after undoing "+c.Kind, text(t, c.Reverse().Apply(changed)), text(t, objects))
		}
	}
	slices.Sort(kinds)
	Equal(t, "kinds", slices.Compact(kinds), []string{
		"flipped", "key removed", "key renamed", "line removed", "mixed up", "neighbour", "object added", "object deleted",
		"typo", "wrong size", "wrong unit", "zero",
	})
}

// text gives objects in a form that does not depend on their order.
func text(t *testing.T, objects []mutate.Object) string {
	byID := map[string]mutate.Object{}
	for _, o := range objects {
		byID[mutate.ID(o)] = o
	}
	encoded, err := json.Marshal(byID)
	Must(t, err)
	return string(encoded)
}

func TestPathsAreThoseThatInquestGives(t *testing.T) {
	for _, shape := range apps.Shapes {
		objects, files := objectsOf(t, shape), demo.Files{}
		for _, o := range objects {
			manifest, err := yaml.Marshal(o)
			Must(t, err)
			files["namespaces/a/"+mutate.ID(o)+".yaml"] = manifest
		}
		known := map[string]bool{}
		ix := Index(t, files)
		for _, kind := range objects {
			for _, o := range ix.Objects(mutate.Kind(kind)) {
				value, err := o.Decode()
				Must(t, err)
				kube.Walk(value, nil, func(p kube.Path) bool {
					known[o.Kind+"/"+o.Name+" "+p.String()] = true
					return true
				})
			}
		}
		for _, c := range picks(2, 100, objects) {
			if c.Path != "" && !known[mutate.ID(c.Before)+" "+c.Path] {
				t.Errorf("%s has no %s", mutate.ID(c.Before), c.Path)
			}
			if !regexp.MustCompile(c.Pattern).MatchString(c.Path) || strings.Contains(c.Path, "namespaceSelector") {
				t.Errorf("%s is changed, with the answer %s", c.Path, c.Pattern)
			}
		}
	}
}

func TestAnAnswerAcceptsOnlyTheChangedField(t *testing.T) {
	var object mutate.Object
	Must(t, yaml.Unmarshal([]byte(`
kind: Thing
metadata: {name: a}
data: {app.conf: "port 80\nhost db\n"}
spec: {port: 80, portName: web, args: [serve, fast], env: [{name: MODE, value: slow}], selector: {app: a, tier: b}}`), &object))
	changes := picks(3, 3000, []mutate.Object{object})
	for _, want := range []struct{ kind, path, accepts, refuses string }{
		{"neighbour", "spec.port", "spec.port", "spec spec.portName"},
		{"neighbour", "data.app.conf", "data.app.conf", "data data.appXconf"},
		{"line removed", "data.app.conf", "data.app.conf", "data"},
		{"typo", "spec.args[1]", "spec.args[0] spec.args[1]", "spec.args spec.port"},
		{"typo", "spec.env[name=MODE].value", "spec.env[name=MODE].value", "spec.env spec.env[name=MODE].name"},
		{"key renamed", "spec.env[name=MODE].name", "spec.env spec.env[name=MODE].value spec.env[name=NEW].name", "spec spec.env[name=OTHER]"},
		{"key renamed", "spec.selector.tier", "spec.selector spec.selector.tier spec.selector.NEW", "spec spec.selector.app"},
		{"key removed", "spec.selector.tier", "spec.selector spec.selector.tier", "spec spec.selector.app"},
		{"key removed", "spec.selector", "spec spec.selector spec.selector.app", "spec.port spec.selectors"},
	} {
		i := slices.IndexFunc(changes, func(c mutate.Change) bool { return c.Kind == want.kind && c.Path == want.path })
		if i < 0 {
			t.Fatalf("no %s of %s", want.kind, want.path)
		}
		for accepted, paths := range map[bool]string{true: want.accepts, false: want.refuses} {
			for path := range strings.FieldsSeq(strings.ReplaceAll(paths, "NEW", changes[i].Now)) {
				Equal(t, want.kind+" of "+want.path+" accepts "+path, regexp.MustCompile(changes[i].Pattern).MatchString(path), accepted)
			}
		}
	}
}
