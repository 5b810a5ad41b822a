package index

import (
	"cmp"
	"maps"
	"slices"
)

// keepNewest files the objects by kind, keeping one copy of each.
func keepNewest(a *assembly, objects []*Object) {
	a.ix.objects = map[groupKind][]*Object{}
	for _, o := range objects {
		key := groupKind{o.Group, o.Kind}
		a.ix.objects[key] = append(a.ix.objects[key], o)
	}
	keys := slices.SortedFunc(maps.Keys(a.ix.objects), func(x, y groupKind) int {
		return cmp.Or(len(a.ix.objects[y])-len(a.ix.objects[x]), cmp.Compare(x.kind, y.kind), cmp.Compare(x.group, y.group))
	})
	kept, replaced := make([][]*Object, len(keys)), make([][]*Object, len(keys))
	a.each(len(keys), func(_ worker, i int) {
		kept[i], replaced[i] = dropCopies(a.ix.objects[keys[i]])
		markPast(a.ix, kept[i], a.ix.objects[keys[i]])
	})
	for i, key := range keys {
		a.ix.objects[key] = kept[i]
		if kept[i] == nil { // the load was cancelled
			delete(a.ix.objects, key)
		}
		a.earlier = append(a.earlier, replaced[i]...)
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
			o.Past = true
			earlier = append(earlier, o)
		}
	}
	return kept, earlier
}

// dropEventCopies goes by uid, as an event's name can be used again.
func dropEventCopies(events []*Object) (kept []*Object) {
	positions := make(map[ID]int, len(events))
	for _, o := range events {
		if i, seen := positions[o.Event().ID]; !seen {
			positions[o.Event().ID] = len(kept)
			kept = append(kept, o)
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
func markPast(ix *Index, kept, all []*Object) {
	if len(ix.Archives) == 1 {
		return
	}
	lastLook, lastSeen := map[string]Time{}, map[Ref]Time{}
	for _, o := range all {
		gather := ix.Archives[o.Origin.Archive]
		lastLook[o.Namespace] = max(lastLook[o.Namespace], gather.GatherEnd) // Insights takes only some objects
		lastSeen[o.Ref] = max(lastSeen[o.Ref], gather.seenAt())
	}
	for _, o := range kept {
		o.Past = lastSeen[o.Ref] != 0 && lastSeen[o.Ref] < lastLook[o.Namespace]
	}
}

// newestFirst orders the copies of one object.
func newestFirst(a, b *Object) int {
	if a.suspect != b.suspect {
		if a.suspect {
			return 1
		}
		return -1
	}
	if x, y := a.Event(), b.Event(); a.version == b.version && x != nil && y != nil && x.Count != y.Count {
		return cmp.Compare(y.Count, x.Count)
	}
	return cmp.Or(cmp.Compare(b.version, a.version), a.Origin.compare(b.Origin))
}
