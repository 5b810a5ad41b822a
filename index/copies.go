package index

import (
	"cmp"
	"maps"
	"slices"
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
		l.objects[key] = kept[i]
		if kept[i] == nil { // the load was cancelled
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
