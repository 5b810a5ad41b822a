package graph

import (
	"slices"
	"strings"
	"sync"

	"inquest/index"
)

// tables finds objects by owner, node and namespace, and what the timeline says of each.
type tables struct {
	kinds    map[index.Ref][]*index.Object // by a Ref that has only group and kind
	kindOf   map[index.Ref]*index.Kind
	owned    map[index.Ref][]index.Ref
	podsOn   map[string][]*index.Pod
	warnings func() map[index.Ref][]*index.Entry
	troubles map[index.Ref][]*index.Entry // of source object
	alerts   map[index.Ref][]*index.Alert // firing, at warning or worse
}

func kindKey(r index.Ref) index.Ref { return index.Ref{Group: r.Group, Kind: r.Kind} }

func newTables(ix *index.Index) tables {
	t := tables{
		kinds:    map[index.Ref][]*index.Object{},
		kindOf:   map[index.Ref]*index.Kind{},
		owned:    map[index.Ref][]index.Ref{},
		podsOn:   map[string][]*index.Pod{},
		warnings: sync.OnceValue(func() map[index.Ref][]*index.Entry { return warningsIn(ix) }),
		troubles: map[index.Ref][]*index.Entry{},
		alerts:   map[index.Ref][]*index.Alert{},
	}
	for _, kind := range ix.StateKinds() {
		key := kind.Ref("", "")
		t.kinds[key], t.kindOf[key] = ix.OfKind(kind), kind
		for _, o := range t.kinds[key] {
			// A static pod is owned by its node, and an installer pod by a ConfigMap. Neither needs them.
			if o.Owner != nil && o.Owner.Kind != "Node" && o.Owner.Kind != "ConfigMap" {
				t.owned[*o.Owner] = append(t.owned[*o.Owner], o.Ref)
			}
		}
	}
	for _, pod := range ix.Pods {
		t.podsOn[pod.Node] = append(t.podsOn[pod.Node], pod)
		// A ReplicaSet that was not collected is still that of the Deployment which its name starts with.
		if set := pod.Owner; set != nil && set.Kind == "ReplicaSet" && ix.Object(*set) == nil && t.owned[*set] != nil &&
			t.owned[*set][0] == pod.Ref {
			deployment := index.RefTo("Deployment", set.Namespace, series(set.Name))
			t.owned[deployment] = append(t.owned[deployment], *set)
		}
	}
	for _, e := range ix.From(index.SourceObject) {
		t.troubles[e.Object] = append(t.troubles[e.Object], e)
	}
	for _, alert := range ix.Alerts {
		if about := alert.Entry.Object; alert.Firing && alert.Entry.Severity > index.Info && about.Kind != "Alert" {
			t.alerts[about] = append(t.alerts[about], alert)
		}
	}
	t.adoptAlerted(ix)
	return t
}

func warningsIn(ix *index.Index) map[index.Ref][]*index.Entry {
	warnings := map[index.Ref][]*index.Entry{}
	for _, e := range ix.From(index.SourceEvent) {
		if e.Severity > index.Info {
			warnings[e.Object] = append(warnings[e.Object], e)
		}
	}
	return warnings
}

// adoptAlerted gives the pods that only an alert tells of to the workloads that only an alert tells of, by name.
func (t tables) adoptAlerted(ix *index.Index) {
	for _, alert := range ix.Alerts {
		pod := alert.Entry.Object
		if pod.Kind != "Pod" || t.alerts[pod] == nil || ix.Object(pod) != nil {
			continue
		}
		for name := pod.Name; strings.Contains(name, "-"); {
			name = name[:strings.LastIndexByte(name, '-')]
			for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet", "Job"} {
				owner := index.RefTo(kind, pod.Namespace, name)
				if (t.alerts[owner] != nil || ix.Object(owner) != nil) && !slices.Contains(t.owned[owner], pod) {
					t.owned[owner] = append(t.owned[owner], pod)
				}
			}
		}
	}
}

// inNamespace returns the objects of r's kind in r's namespace.
func (t tables) inNamespace(r index.Ref) (refs []index.Ref) {
	objects := t.kinds[kindKey(r)]
	first, _ := slices.BinarySearchFunc(objects, r.Namespace, func(o *index.Object, namespace string) int {
		return strings.Compare(o.Namespace, namespace)
	})
	for _, o := range objects[first:] {
		if o.Namespace != r.Namespace {
			break
		}
		refs = append(refs, o.Ref)
	}
	return refs
}

// all returns the objects of a kind, in every namespace.
func (t tables) all(group, kind string) (refs []index.Ref) {
	for _, o := range t.kinds[index.Ref{Group: group, Kind: kind}] {
		refs = append(refs, o.Ref)
	}
	return refs
}

// lastWarning returns the Warning event about r that was seen last, among those that keep accepts, or nil.
func (t tables) lastWarning(r index.Ref, keep func(*index.Entry) bool) (last *index.Entry) {
	for _, e := range t.warnings()[r] {
		if keep(e) && (last == nil || e.End >= last.End) {
			last = e
		}
	}
	return last
}
