// Package mutate changes one field or object of an application, as a person might by mistake.
// It chooses by the type of a value, and does not know whether a change does harm.
package mutate

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// A Change is one edit.
type Change struct {
	// Kind is the sort of slip, such as "typo".
	Kind string
	// Before is nil for an added object, and After for a deleted one.
	Before, After Object
	// Path is empty where the whole object is meant. Pattern matches the paths that are a right answer.
	Path, Pattern string
	// Was and Now are the value, the key or the line.
	Was, Now string
}

// Object returns the object that the change is about.
func (c Change) Object() Object {
	if c.After != nil {
		return c.After
	}
	return c.Before
}

// Reverse returns the change that undoes c.
func (c Change) Reverse() Change {
	c.Before, c.After, c.Was, c.Now = c.After, c.Before, c.Now, c.Was
	return c
}

// Apply returns the objects with the change made. An added one comes first, so that it governs the creation of the rest.
func (c Change) Apply(objects []Object) []Object {
	objects = slices.Clone(objects)
	switch i := slices.IndexFunc(objects, func(o Object) bool { return ID(o) == ID(c.Object()) }); {
	case i < 0:
		return slices.Insert(objects, 0, c.After)
	case c.After == nil:
		return slices.Delete(objects, i, i+1)
	default:
		objects[i] = c.After
		return objects
	}
}

// Overlaps reports whether one change is to the other's field, or to something within it.
func (c Change) Overlaps(other Change) bool {
	return ID(c.Object()) == ID(other.Object()) && (strings.HasPrefix(c.Path, other.Path) || strings.HasPrefix(other.Path, c.Path))
}

// Choose returns one of the options.
func Choose[T any](r *rand.Rand, options ...T) T { return options[r.IntN(len(options))] }

// Pick returns a change to one of the objects, or a new one. The API server may refuse it.
func Pick(r *rand.Rand, objects []Object) Change {
	for {
		object := pickObject(r, objects)
		f := pickField(r, object)
		var c Change
		switch roll := r.IntN(100); {
		case f.path == nil: // an earlier change left nothing to edit
		case roll < 4:
			c = Change{Kind: "object deleted", Before: object}
		case roll < 9:
			c = addition(r, objects)
		case roll < 20:
			c = remove(r, object, f)
		case roll < 32:
			c = rename(r, object, f)
		case f.isScalar():
			c = alter(r, object, f, objects)
		}
		if c.Kind != "" {
			return c
		}
	}
}

// editable leaves out what identifies an object, and what keeps a webhook from judging other namespaces.
func editable(o Object) []field {
	return slices.DeleteFunc(field{value: o}.below(), func(f field) bool {
		path := f.path.String()
		return slices.Contains([]string{"apiVersion", "kind", "metadata", "metadata.name", "spec"}, path) || strings.Contains(path, "namespaceSelector")
	})
}

// weight counts a file for as many values as it has lines.
func (f field) weight() float64 {
	text, _ := f.value.(string)
	return float64(max(1, strings.Count(text, "\n")))
}

// pickObject favours large objects, but not so much that a Service is never touched.
func pickObject(r *rand.Rand, objects []Object) Object {
	return weighted(r, objects, func(o Object) (size float64) {
		for _, f := range editable(o) {
			size += f.weight()
		}
		return math.Sqrt(size)
	})
}

// pickField seldom takes an object's own labels, which every object has and little reads.
func pickField(r *rand.Rand, o Object) field {
	return weighted(r, editable(o), func(f field) float64 {
		if f.path[0].Name == "metadata" {
			return 0.2
		}
		return f.weight()
	})
}

func weighted[T any](r *rand.Rand, options []T, weight func(T) float64) (chosen T) {
	total := 0.0
	for _, option := range options {
		w := weight(option)
		if total += w; r.Float64()*total < w {
			chosen = option
		}
	}
	return chosen
}
