package index

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"inquest/archive"
)

// keepNewest files the objects by kind, keeping one copy of each.
func (l *loader) keepNewest(objects []*Object) {
	l.objects = map[groupKind][]*Object{}
	for _, o := range objects {
		key := groupKind{o.Group, o.Kind}
		l.objects[key] = append(l.objects[key], o)
	}
	keys := slices.SortedFunc(maps.Keys(l.objects), func(a, b groupKind) int {
		return cmp.Or(len(l.objects[b])-len(l.objects[a]), cmp.Compare(a.kind, b.kind), cmp.Compare(a.group, b.group))
	})
	kept, replaced := make([][]*Object, len(keys)), make([][]*Object, len(keys))
	l.each(len(keys), func(_ *worker, i int) {
		kept[i], replaced[i] = dropCopies(l.objects[keys[i]])
		l.markPast(kept[i], l.objects[keys[i]])
	})
	for i, key := range keys {
		if l.objects[key] = kept[i]; kept[i] == nil { // the load was cancelled
			delete(l.objects, key)
		}
		l.earlier = append(l.earlier, replaced[i]...)
	}
}

// dropCopies also returns the dropped copies that show an earlier state from another archive.
func dropCopies(objects []*Object) (kept, earlier []*Object) {
	if objects[0].Event() != nil {
		return dropEventCopies(objects), nil
	}
	slices.SortFunc(objects, func(a, b *Object) int {
		if c := compareIdentity(a, b); c != 0 {
			return c
		}
		return newestFirst(a, b)
	})
	for _, o := range objects {
		if len(kept) == 0 || compareIdentity(o, kept[len(kept)-1]) != 0 {
			kept = append(kept, o)
		} else if newest := kept[len(kept)-1]; o.Origin.Archive != newest.Origin.Archive && o.version != newest.version {
			o.Past, earlier = true, append(earlier, o)
		}
	}
	return kept, earlier
}

// dropEventCopies goes by uid, as an event's name can be used again.
func dropEventCopies(events []*Object) (kept []*Object) {
	positions := make(map[ID]int, len(events))
	for _, o := range events {
		if i, seen := positions[o.Event().ID]; !seen {
			positions[o.Event().ID], kept = len(kept), append(kept, o)
		} else if newestFirst(o, kept[i]) < 0 {
			kept[i] = o
		}
	}
	slices.SortFunc(kept, func(a, b *Object) int {
		if c := compareIdentity(a, b); c != 0 {
			return c
		}
		return cmp.Compare(a.Event().ID, b.Event().ID)
	})
	return kept
}

func compareIdentity(a, b *Object) int { return compareNames(&a.Ref, &b.Ref) }

// markPast marks the objects that a later gather of their kind and namespace no longer found.
func (l *loader) markPast(kept, all []*Object) {
	if len(l.Archives) == 1 {
		return
	}
	lastLook, lastSeen := map[string]Time{}, map[Ref]Time{}
	for _, o := range all {
		at := l.Archives[o.Origin.Archive].GatherEnd
		lastLook[o.Namespace], lastSeen[o.Ref] = max(lastLook[o.Namespace], at), max(lastSeen[o.Ref], at)
	}
	for _, o := range kept {
		o.Past = lastSeen[o.Ref] != 0 && lastSeen[o.Ref] < lastLook[o.Namespace]
	}
}

// ErrSeveralClusters is wrapped by the error for input that would mix two clusters.
var ErrSeveralClusters = errors.New("not of one cluster")

// A clusterSign is evidence of which cluster a folder holds.
type clusterSign struct {
	id, name string
	archive  int
	root     string
}

func (s clusterSign) String() string {
	if s.name != "" && s.id != "" {
		return fmt.Sprintf("%s (%s)", s.name, s.id)
	}
	return cmp.Or(s.id, s.name, "a cluster")
}

func (s clusterSign) contradicts(o clusterSign) bool {
	if s.archive == o.archive && s.root != o.root && strings.Contains("/"+s.root+"/"+o.root, "/"+hostedPrefix) && hostedRoot(s.root) != hostedRoot(o.root) {
		return true
	}
	if s.id != "" && o.id != "" {
		return s.id != o.id
	}
	return s.name != "" && o.name != "" && s.name != o.name
}

func (l *loader) checkOneCluster(objects []*Object) error {
	signs := l.clusterSigns(objects)
	for i, a := range signs {
		for _, b := range signs[:i] {
			if !a.contradicts(b) {
				continue
			}
			err := fmt.Errorf("%w: it holds %s under %q and %s under %q; pick one with --root PATH", ErrSeveralClusters, b, b.root, a, a.root)
			if a.archive != b.archive {
				err = fmt.Errorf("%w: it is of %s, but %s is of %s", ErrSeveralClusters, a, l.Archives[b.archive].Path, b)
			}
			return &archive.InputError{Path: l.Archives[a.archive].Path, Err: err}
		}
	}
	return nil
}

func (l *loader) clusterSigns(objects []*Object) []clusterSign {
	byRoot := map[Origin]clusterSign{}
	var last Origin
	for _, o := range objects {
		identifies := o.Group == "config.openshift.io" && (o.Kind == "ClusterVersion" || o.Kind == "Infrastructure")
		if !identifies && o.Origin.File == last.File && o.Origin.Archive == last.Archive {
			continue
		}
		last = o.Origin
		key := Origin{Archive: o.Origin.Archive, File: cmp.Or(hostedRoot(o.Origin.File), ".")}
		if identifies {
			key.File = rootOf(o.Origin.File)
		}
		sign := byRoot[key]
		sign.archive, sign.root = key.Archive, key.File
		if identifies {
			v := l.pool[0].decode(o)
			id := v.Text("spec", "clusterID")
			if id != "" && sign.id != "" && id != sign.id { // loose files of two clusters in one folder
				key.Line, key.File = o.Origin.Line, o.Origin.File
			}
			sign.id, sign.name = cmp.Or(id, sign.id), cmp.Or(v.Text("status", "infrastructureName"), sign.name)
		}
		byRoot[key] = sign
	}
	// Signs that name their cluster go first, so that an error can name both.
	return slices.SortedFunc(maps.Values(byRoot), func(a, b clusterSign) int {
		return cmp.Or(a.archive-b.archive, min(len(b.id), 1)-min(len(a.id), 1), cmp.Compare(a.root, b.root), cmp.Compare(a.id, b.id))
	})
}

// hostedRoot is the folder of the hosted cluster that name lies in, or "".
func hostedRoot(name string) string {
	i := strings.LastIndex("/"+name, "/"+hostedPrefix)
	if i < 0 {
		return ""
	}
	folder, _, _ := strings.Cut(name[i:], "/")
	if path.Ext(folder) == ".yaml" {
		return ""
	}
	return name[:i] + folder
}

func rootOf(name string) string {
	root, _, found := strings.Cut("/"+name, "/cluster-scoped-resources/")
	if !found {
		return path.Dir(name)
	}
	return cmp.Or(strings.TrimPrefix(root, "/"), ".")
}
