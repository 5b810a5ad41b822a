// Package cause names the culprit of a fault: the object and field that someone must change.
package cause

import (
	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/kube"
)

// A Field is one field of one object or, without a Path, the whole object.
type Field struct {
	Object      index.Ref
	Path, Value string
	Origin      index.Origin
}

// A Culprit is a field to change, and why it is suspected.
type Culprit struct {
	Field
	// Was is its value when things last worked, where that is known.
	Was       string
	ChangedBy string
	ChangedAt index.Time
	Signals   []Signal
}

// A Signal is one reason for or against a suspect.
type Signal struct {
	Kind   string
	Note   string
	Origin index.Origin
}

// At returns the field of an object that stands at an origin, or the whole object where the origin is elsewhere or in its status.
func At(g *graph.Graph, r index.Ref, origin index.Origin) Field {
	field := Field{Object: r, Origin: g.OriginOf(r, nil)}
	kube.Walk(g.Value(r), nil, func(path kube.Path) bool {
		if field.Path == "" && path[0].Name != "status" && len(path) > 1 && g.OriginOf(r, path.Value()) == origin {
			field.Path, field.Value, field.Origin = path.String(), path.Value().Text(), origin
		}
		return field.Path == ""
	})
	return field
}
