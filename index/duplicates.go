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
	a.each(len(keys), func(_ worker, i int) { kept[i], replaced[i] = dropCopies(a, a.ix.objects[keys[i]]) })
	for i, key := range keys {
		a.ix.objects[key] = kept[i]
		if kept[i] == nil { // the load was cancelled
			delete(a.ix.objects, key)
		}
		a.earlier = append(a.earlier, replaced[i]...)
	}
	// The events in a partial view have only rough times, and go with it.
	if a.ix.objects[eventKind] != nil {
		a.ix.objects[eventKind] = slices.DeleteFunc(a.ix.objects[eventKind], func(o *Object) bool {
			return o.Partial && a.ix.Object(o.Event().Object) != nil && !a.ix.Object(o.Event().Object).Partial
		})
	}
}

// dropCopies also returns the dropped copies that show an earlier state, from another gather.
func dropCopies(a *assembly, objects []*Object) (kept, earlier []*Object) {
	if objects[0].Event() != nil {
		return dropEventCopies(objects), nil
	}
	slices.SortFunc(objects, compareIdentity)
	for len(objects) > 0 {
		n := 1
		for n < len(objects) && compareIdentity(objects[0], objects[n]) == 0 {
			n++
		}
		copies := objects[:n]
		objects = objects[n:]
		if slices.ContainsFunc(copies, func(o *Object) bool { return !o.Partial }) {
			copies = slices.DeleteFunc(copies, func(o *Object) bool { return o.Partial })
		}
		slices.SortFunc(copies, newestFirst)
		best := bestCopy(copies)
		best.lastSeen = best.gather
		kept = append(kept, best)
		for _, o := range copies {
			switch {
			case isBesideCollected(o, copies):
				if o.version > best.version && o.gather != best.gather {
					a.setAside(o, "the gather beside it has its own copy")
				}
			case o.gather != best.gather && o.version != best.version:
				o.past = true
				earlier = append(earlier, o)
				fallthrough
			default:
				if o.gather.until > best.lastSeen.until {
					best.lastSeen = o.gather
				}
			}
		}
	}
	return kept, earlier
}

// bestCopy picks among copies that are sorted newestFirst. Dates outrank resource versions, which an etcd restore lowers.
func bestCopy(copies []*Object) *Object {
	for _, o := range copies {
		isLater := func(other *Object) bool {
			return !other.suspect && other.gather.follows(o.gather) && !isBesideCollected(other, copies)
		}
		if !isBesideCollected(o, copies) && !slices.ContainsFunc(copies, isLater) {
			return o
		}
	}
	return copies[0]
}

// isBesideCollected reports whether o is a loose copy, which anyone may have edited, of what a collector wrote into the same archive.
func isBesideCollected(o *Object, copies []*Object) bool {
	return o.loose && slices.ContainsFunc(copies, func(other *Object) bool {
		return !other.loose && !other.suspect && other.Origin.Archive == o.Origin.Archive
	})
}

// setAside says that a loose object is not taken for the cluster's state. It may be called from each.
func (a *assembly) setAside(o *Object, because string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	message := "its objects are not taken for the cluster's state, as " + because + "; to count them, give the file with --with"
	a.ix.Problems = append(a.ix.Problems, Problem{Origin: o.Origin.onLine(0), Message: message})
}

// dropEventCopies goes by uid, as an event's name can be used again.
func dropEventCopies(events []*Object) (kept []*Object) {
	positions := make(map[ID]int, len(events))
	for _, o := range events {
		if i, seen := positions[o.Event().ID]; !seen {
			positions[o.Event().ID] = len(kept)
			kept = append(kept, o)
		} else if known := kept[i]; !known.gather.follows(o.gather) && newestFirst(o, known) < 0 || o.gather.follows(known.gather) && !o.suspect {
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

// newestFirst orders the copies of one object by what they say themselves.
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
