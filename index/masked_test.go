package index_test

import (
	"reflect"
	"strings"
	"testing"

	"inquest/index"
	"inquest/internal/casefile/mask"
	. "inquest/internal/testing/testkit"
)

// allText gathers every string that exported fields lead to, and what the objects and logs among them hold.
// A field that is added to the index, and forgotten in Masked, shows here.
type allText struct {
	strings.Builder
	t    *testing.T
	seen map[any]bool
}

func (a *allText) add(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		a.WriteString(v.String() + "\n")
	case reflect.Pointer:
		if !v.IsNil() && !a.seen[v.Interface()] {
			a.seen[v.Interface()] = true
			a.read(v.Interface())
			a.add(v.Elem())
		}
	case reflect.Interface:
		a.add(v.Elem())
	case reflect.Slice, reflect.Map:
		for _, item := range v.Seq2() {
			a.add(item)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				a.add(v.Field(i))
			}
		}
	}
}

func (a *allText) read(source any) {
	switch source := source.(type) {
	case *index.Object:
		v, err := source.Decode()
		Must(a.t, err)
		text, err := source.Source()
		Must(a.t, err)
		a.add(reflect.ValueOf([]any{v.Interface(), text, source.Event()}))
	case *index.Log:
		a.add(reflect.ValueOf([]any{source.Tail(), source.Stream()}))
		for line, err := range source.Read(1) {
			Must(a.t, err)
			a.add(reflect.ValueOf(line))
		}
	}
}

func textOf(t *testing.T, ix *index.Index) string {
	a := &allText{t: t, seen: map[any]bool{}}
	a.add(reflect.ValueOf(ix))
	for _, k := range ix.Kinds() {
		a.add(reflect.ValueOf([]any{k, ix.OfKind(k)}))
	}
	for _, e := range ix.Entries() {
		a.add(reflect.ValueOf([]any{ix.From(e.Source)[0], ix.EntriesOf(e.Object)[0], ix.LogAt(e.Origin), ix.Pod(e.Object)}))
	}
	for line, err := range ix.Search(t.Context(), index.Search{Logs: ix.Logs}) {
		Must(t, err)
		a.add(reflect.ValueOf(line))
	}
	return a.String()
}

func TestMaskedIndex(t *testing.T) {
	c := Scenario(t, "C", 0)
	PlantCredentials(c, 1)
	raw := Index(t, c.Files())
	before := textOf(t, raw)
	masked := raw.Masked(mask.New(raw))

	NoPlanted(t, "the masked index", textOf(t, masked))
	Equal(t, "the first index has them", HasPlanted(before), true)
	Equal(t, "it is as long as it was", len(textOf(t, raw)), len(before))
	for i, e := range masked.Entries() {
		Equal(t, "id", e.ID, raw.Entries()[i].ID)
	}
	for _, o := range masked.Operators {
		for _, condition := range o.Conditions {
			found := false
			for _, e := range masked.EntriesOf(o.Ref) {
				found = found || e == condition.Entry
			}
			Equal(t, o.Name+" "+condition.Type+" leads to an entry of the masked index", found, true)
		}
	}
	search := index.Search{Logs: masked.Logs, Match: func(l *index.Line) bool { return HasPlanted(l.Payload) }}
	for line, err := range masked.Search(t.Context(), search) {
		Must(t, err)
		t.Errorf("a search for a credential finds %s", line.Origin())
	}
}
