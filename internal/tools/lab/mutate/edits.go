package mutate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"inquest/internal/kube"
)

// Each edit returns the zero Change where it does not fit the field.

func remove(r *rand.Rand, o Object, f field) Change {
	if text, _ := f.value.(string); isFile(text) && r.IntN(4) > 0 {
		lines := strings.SplitAfter(text, "\n")
		i := r.IntN(len(lines) - 1)
		c := Change{Kind: "line removed", Before: o, Path: f.path.String(), Pattern: anyOf(exactly(f.path)), Was: strings.TrimSpace(lines[i])}
		c.After = with(o, f.keys, strings.Join(slices.Delete(lines, i, i+1), ""))
		return c
	}
	if f.isScalar() && f.namesItem() {
		return Change{}
	}
	c := Change{Kind: "key removed", Before: o, After: with(o, f.keys, nil), Path: f.path.String()}
	c.Pattern = anyOf(within(f.path), exactly(parent(f.path)))
	if f.isScalar() {
		c.Was = fmt.Sprint(f.value)
		if f.last().Item {
			c.Pattern = anyOf(anyItem(parent(f.path)), exactly(parent(f.path)))
		}
	}
	return c
}

// freeMaps are those whose keys people make up. Elsewhere the API server refuses an unknown key.
var freeMaps = []string{"data", "labels", "matchLabels", "nodeSelector", "selector"}

func rename(r *rand.Rand, o Object, f field) Change {
	if len(f.path) < 2 || !f.isScalar() || !slices.Contains(freeMaps, f.path[len(f.path)-2].Name) {
		return Change{}
	}
	was := f.last().Name
	now := typo(r, was)
	keys, path := append(slices.Clip(f.keys[:len(f.keys)-1]), now), append(parent(f.path), kube.Step{Name: now})
	if now == was {
		return Change{}
	}
	return Change{
		Kind: "key renamed", Before: o, After: with(with(o, f.keys, nil), keys, f.value), Was: was, Now: now,
		Path: f.path.String(), Pattern: anyOf(exactly(f.path), exactly(path), exactly(parent(f.path))),
	}
}

func alter(r *rand.Rand, o Object, f field, objects []Object) Change {
	c := Change{Before: o, Path: f.path.String(), Pattern: anyOf(exactly(f.path)), Was: fmt.Sprint(f.value)}
	var value any
	if text, _ := f.value.(string); isFile(text) {
		lines := strings.SplitAfter(text, "\n")
		i := r.IntN(len(lines) - 1)
		c.Was = strings.TrimSpace(lines[i])
		c.Kind, c.Now = slipInText(r, c.Was)
		lines[i] = strings.Replace(lines[i], c.Was, c.Now, 1)
		value = strings.Join(lines, "")
	} else {
		c.Kind, value = slip(r, f.value, siblings(f, objects))
		c.Now = fmt.Sprint(value)
	}
	if c.Now == c.Was {
		return Change{}
	}
	c.After = with(o, f.keys, value)
	switch item := parent(f.path); {
	case f.last().Item:
		c.Pattern = anyOf(anyItem(item))
	case f.namesItem(): // the item goes by this value, so it has an old and a new path
		list := parent(item)
		renamed := append(slices.Clip(list), kube.Step{Item: true, By: f.last().Name, Name: c.Now})
		c.Pattern = anyOf(exactly(f.path), exactly(append(slices.Clip(renamed), f.last())), exactly(item), exactly(renamed), exactly(list))
		if list[len(list)-1].Name == "env" { // a variable's name is a key in all but form
			c.Kind, c.Pattern = "key renamed", anyOf(within(item), within(renamed), exactly(list))
		}
	}
	return c
}

func isFile(text string) bool { return strings.HasSuffix(text, "\n") }

func (f field) namesItem() bool { return len(f.path) > 1 && f.path[len(f.path)-2].By == f.last().Name }

// siblings are the other values of the same type that the application has under the same key.
func siblings(f field, objects []Object) (values []any) {
	for _, o := range objects {
		for _, other := range editable(o) {
			if other.isScalar() && other.key() == f.key() && other.value != f.value && fmt.Sprintf("%T", other.value) == fmt.Sprintf("%T", f.value) {
				values = append(values, other.value)
			}
		}
	}
	return values
}
