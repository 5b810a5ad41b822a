// Package custom finds how a cluster differs from a stock one. settings.yaml has what it knows of each setting.
package custom

import (
	"maps"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/kube"
)

// A Setting is a field that is not as a cluster comes or, without a Path, an object that it does not come with.
type Setting struct {
	Area   string
	Object index.Ref
	Path   kube.Path
	Origin index.Origin
	// By is the field manager that set it, and At when. Either may be unknown.
	By string
	At index.Time
	// Installed is set where it came with the install.
	Installed bool
	// Unsupported says why support does not cover it, or is "".
	Unsupported string
	// Part is set where it lies within another Setting.
	Part bool

	known *knowledge
}

// Settings returns all of a cluster's that the table knows, in the table's order.
func Settings(g *graph.Graph) []Setting {
	rows, _ := table() // a test reads the whole table
	return settingsIn(g, rows)
}

// Unsupported returns those of the Settings that support does not cover.
func Unsupported(g *graph.Graph) []Setting {
	rows, _ := table()
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool {
		return !slices.ContainsFunc(slices.Collect(maps.Values(r.Fields)), func(k *knowledge) bool { return k.Unsupported != "" })
	})
	return slices.DeleteFunc(settingsIn(g, rows), func(s Setting) bool { return s.Unsupported == "" })
}

func settingsIn(g *graph.Graph, rows []row) (settings []Setting) {
	var operators []index.Ref
	for _, kind := range g.Index.StateKinds() {
		for _, o := range g.Index.OfKind(kind) {
			if graph.IsOperatorResource(o.Ref) {
				operators = append(operators, o.Ref)
			}
		}
	}
	g.ReadAhead(operators)
	for _, r := range operators {
		settings = append(settings, fieldsOf(g, "Support", g.Object(r), operatorFields, false)...)
	}
	for _, row := range rows {
		for _, o := range row.objects(g.Index) {
			made, isMade := row.made(g, o)
			if isMade {
				settings = append(settings, made)
			}
			for _, s := range fieldsOf(g, row.Area, o, row.Fields, isMade) {
				if s.Part = s.Part || isMade; isMade && s.By == "" {
					s.By, s.At, s.Installed = made.By, made.At, made.Installed
				}
				settings = append(settings, s)
			}
		}
	}
	return settings
}

func (r row) objects(ix *index.Index) []*index.Object {
	place := strings.SplitN(r.Kind+"//", "/", 4)
	kind := ix.Kind(place[0])
	if kind == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(ix.OfKind(kind)), func(o *index.Object) bool {
		return place[1] != "" && o.Namespace != place[1] || place[2] != "" && o.Name != place[2] ||
			o.Kind == "Namespace" && graph.InPlatform(o.Name) || o.Kind == "MachineConfig" && (o.Owner != nil || isWhole(r.Stock, o.Name))
	})
}

// made returns an object as a Setting, and whether it is one.
func (r row) made(g *graph.Graph, o *index.Object) (Setting, bool) {
	s := Setting{Area: r.Area, Object: o.Ref, Origin: o.Origin, At: o.Created, Installed: g.Index.InInstall(o.Created)}
	if r.Made == "" || isWhole(r.Stock, o.Name) || o.Owner != nil || r.Made == "later" && s.Installed {
		return s, false
	}
	by, ofUser := Maker(g, o.Ref)
	if ofUser {
		s.By = by
	}
	ofRelease := slices.ContainsFunc(g.Value(o.Ref).Each("metadata", "annotations"), func(v *index.Value) bool {
		return strings.HasPrefix(v.Key(), "include.release.openshift.io/")
	})
	return s, !ofRelease && (ofUser || r.Made == "any")
}

// Maker returns the manager that made an object, and whether that is known to be no part of the platform.
func Maker(g *graph.Graph, r index.Ref) (name string, ofUser bool) {
	managers := g.Value(r).Each("metadata", "managedFields")
	for _, manager := range managers {
		if name = manager.Text("manager"); index.ParseTime(manager.Text("time")).Sub(g.Created(r)) < 3*time.Second && manager.Text("subresource") == "" {
			return name, !g.Index.IsPlatformManager(name)
		}
	}
	o := g.Object(r)
	return "", o != nil && o.Owner == nil && !g.Index.InInstall(o.Created) && (len(managers) == 0 || !g.Index.IsPlatformManager(managers[0].Text("manager")))
}

// Writer returns who last wrote a field, unless that is the platform, and when.
func Writer(g *graph.Graph, r index.Ref, path kube.Path) (string, index.Time) {
	for _, manager := range kube.Owners(g.Value(r), path) {
		if name := manager.Text("manager"); !g.Index.IsPlatformManager(name) {
			return name, index.ParseTime(manager.Text("time"))
		}
	}
	return "", 0
}

// fieldsOf returns the customised fields of an object. isMade is set where all of it is a user's.
func fieldsOf(g *graph.Graph, area string, o *index.Object, fields map[string]*knowledge, isMade bool) (settings []Setting) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		known := fields[name]
		for _, path := range pathsTo(g.Value(o.Ref), nil, name) {
			s := Setting{Area: area, Object: o.Ref, Path: path, Origin: o.Origin.At(path.Value())}
			s.By, s.At = Writer(g, o.Ref, path)
			differs := known.Stock != anyValue && isSet(path.Value(), known.Stock) || known.Stock == anyValue && (s.By != "" || isMade)
			if v := path.Value(); known.Unsupported != "" && v.IsMap() { // to switch something off is to override it too
				differs = len(v.Each()) > 0
			} else if known.Where != "" {
				differs = slices.ContainsFunc(v.Each(), func(item *index.Value) bool { return item.Bool(known.Where) })
			}
			if differs {
				s.known, s.Unsupported = known, known.Unsupported
			} else if s.By == "" || isMade || known.Unsupported != "" {
				continue
			}
			s.Installed = s.By == "" && slices.ContainsFunc(kube.Owners(g.Value(o.Ref), path), func(manager *index.Value) bool {
				return g.Index.InInstall(index.ParseTime(manager.Text("time")))
			})
			s.Part = slices.ContainsFunc(settings, func(above Setting) bool {
				return len(above.Path) < len(path) && path[len(above.Path)-1].Value == above.Path.Value()
			})
			settings = append(settings, s)
		}
	}
	return settings
}

// pathsTo follows dotted keys below a field, through all items of lists. A key may have dots of its own.
func pathsTo(v *index.Value, from kube.Path, keys string) (paths []kube.Path) {
	kube.Walk(v, from, func(path kube.Path) bool {
		step := path[len(path)-1]
		switch rest, leads := strings.CutPrefix(keys, step.Name+"."); {
		case step.Item:
			paths = append(paths, pathsTo(step.Value, path, keys)...)
		case leads:
			paths = append(paths, pathsTo(step.Value, path, rest)...)
		case step.Name == keys:
			paths = append(paths, path)
		}
		return false
	})
	return paths
}

// isSet reports whether any value in a field is neither empty nor stock.
func isSet(v *index.Value, stock string) bool {
	if v.IsMap() || v.IsList() {
		return slices.ContainsFunc(v.Each(), func(inner *index.Value) bool { return isSet(inner, stock) })
	}
	return !slices.Contains([]string{"", "false", "0", "0s", "null"}, v.Text()) && !isWhole(stock, v.Text())
}
