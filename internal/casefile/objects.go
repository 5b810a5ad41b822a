package casefile

import (
	"errors"
	"fmt"
	"strings"

	"inquest/index"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
	"inquest/internal/base/scanplan"
	"inquest/internal/kube"
)

// An ObjectQuery names objects as oc's arguments and flags do.
type ObjectQuery struct {
	// Args are KIND[,KIND...] and any names, or several KIND/NAME. The kind "all" is a namespace's workloads.
	Args []string
	// Without a Namespace, all are searched. AllNamespaces overrides it.
	Namespace     string
	AllNamespaces bool
	// Labels and Fields are selectors.
	Labels, Fields string

	// ByPrefix lets a name that no object has stand for those that start with it.
	ByPrefix bool
	// IgnoreNotFound makes it no error, and not worth a note, that nothing is found.
	IgnoreNotFound bool
}

// A target is one object or, without a name, all of a kind.
type target struct {
	kind, name string
	// ofAll is set where the kind was not asked for by name, so that its absence is not worth a word.
	ofAll bool
}

// InNamespace returns the one namespace that is searched, or "".
func (q ObjectQuery) InNamespace() string {
	if q.AllNamespaces {
		return ""
	}
	return q.Namespace
}

func (q ObjectQuery) parse() (targets []target, filter kube.Filter, err error) {
	if filter, err = kube.ParseFilter(q.Labels, q.Fields); err != nil {
		return nil, filter, Invalidf("%v", err)
	}
	filter.Namespace = q.InNamespace()
	if len(q.Args) == 0 {
		return nil, filter, Invalidf("no kind is named")
	}
	if strings.Contains(q.Args[0], "/") {
		for _, arg := range q.Args {
			kind, name, _ := strings.Cut(arg, "/")
			targets = append(targets, target{kind: kind, name: name})
		}
		return targets, filter, nil
	}
	names := q.Args[1:]
	if len(names) == 0 {
		names = []string{""}
	}
	for word := range strings.SplitSeq(q.Args[0], ",") {
		kinds := []string{word}
		if word == "all" {
			kinds = allKinds
		}
		for _, kind := range kinds {
			for _, name := range names {
				targets = append(targets, target{kind: kind, name: name, ofAll: word == "all"})
			}
		}
	}
	return targets, filter, nil
}

// Selection checks q, and returns all that Find needs read.
func (q ObjectQuery) Selection() (*scanplan.Selection, error) {
	targets, filter, err := q.parse()
	only := &scanplan.Selection{Namespace: filter.Namespace}
	for _, t := range targets {
		only.Kinds = append(only.Kinds, t.kind)
	}
	only.Kinds = append(only.Kinds, "namespaces") // for whyEmpty, and for projects
	return only, err
}

// Names returns the name that each kind of Selection is asked for by, or "" for all of that kind.
func (q ObjectQuery) Names() (names []string) {
	targets, _, _ := q.parse() // Selection reports the error
	for _, t := range targets {
		names = append(names, t.name)
	}
	return names
}

// A Section is the objects found of one kind.
type Section struct {
	Kind  *index.Kind
	Items []kube.Item
}

// Objects are those that an ObjectQuery finds.
type Objects struct {
	Sections []Section
	// Single is set where one object was asked for by name, and found.
	Single bool
	// Notes say why nothing was found, or that a kind was not collected.
	Notes []string
	// NotFound is an ErrNotFound for the names that were not found, or nil. The others are there all the same.
	NotFound error
}

// Items returns the objects of all sections.
func (o *Objects) Items() (items []kube.Item) {
	for _, s := range o.Sections {
		items = append(items, s.Items...)
	}
	return items
}

func (o *Objects) add(kind *index.Kind, items []kube.Item) {
	for i, s := range o.Sections {
		if s.Kind == kind {
			o.Sections[i].Items = append(s.Items, items...)
			return
		}
	}
	o.Sections = append(o.Sections, Section{Kind: kind, Items: items})
}

// Find returns the objects that q names.
func (q ObjectQuery) Find(ix *index.Index) (*Objects, error) {
	targets, filter, err := q.parse()
	if err != nil {
		return nil, err
	}
	targets = withCategories(ix, targets)
	found := new(Objects)
	var missing []string
	for _, t := range targets {
		kind, err := kindFor(ix, t)
		if err != nil {
			return nil, err
		}
		filter.Name = t.name
		items, err := kube.Select(ix, kind, filter)
		if err == nil && len(items) == 0 && q.ByPrefix && t.name != "" {
			byPrefix := filter
			byPrefix.Name, byPrefix.NamePrefix = "", t.name
			items, err = kube.Select(ix, kind, byPrefix)
		}
		if _, unknown := errors.AsType[*kube.UnknownFieldError](err); unknown {
			if t.ofAll {
				continue
			}
			return nil, Invalidf("%v", err)
		}
		switch {
		case err != nil:
			return nil, err
		case len(items) > 0:
			found.add(kind, items)
		case t.ofAll:
		case t.name != "":
			missing = append(missing, whyMissing(ix, kind, filter))
		case wasNotCollected(ix, kind, filter.Namespace):
			found.Notes = append(found.Notes, notCollected(kind, filter.Namespace))
		}
	}
	if len(missing) > 0 && !q.IgnoreNotFound {
		found.NotFound = NotFoundf("%s", strings.Join(missing, "; "))
	} else if len(found.Sections) == 0 && len(found.Notes) == 0 && !q.IgnoreNotFound {
		found.Notes = []string{whyEmpty(ix, targets[0], filter.Namespace)}
	}
	found.Single = len(targets) == 1 && targets[0].name != "" && len(found.Items()) == 1
	return found, nil
}

// wasNotCollected reports whether the archive has neither an object of the kind nor a list that shows there were none.
func wasNotCollected(ix *index.Index, kind *index.Kind, namespace string) bool {
	if !kind.Namespaced {
		namespace = ""
	}
	for _, o := range ix.OfKind(kind) {
		if namespace == "" || o.Namespace == namespace {
			return false
		}
	}
	return !ix.Collected(kind, namespace) && (namespace != "" || listedNamespaces(ix, kind) == 0)
}

func listedNamespaces(ix *index.Index, kind *index.Kind) (count int) {
	for _, namespace := range ix.Objects("Namespace") {
		if ix.Collected(kind, namespace.Name) {
			count++
		}
	}
	return count
}

func notCollected(kind *index.Kind, namespace string) string {
	where := ""
	if namespace != "" && kind.Namespaced {
		where = " in namespace " + namespace
	}
	return fmt.Sprintf("no list of %s%s was collected, so the cluster may have had some", kind.FullName(), where)
}

func whyMissing(ix *index.Index, kind *index.Kind, f kube.Filter) string {
	if !kind.Namespaced {
		f.Namespace = ""
	}
	text := kind.Ref(f.Namespace, f.Name).String() + ": not found in the archive"
	if wasNotCollected(ix, kind, f.Namespace) {
		return text + "; " + notCollected(kind, f.Namespace)
	}
	var names []string
	for _, o := range ix.OfKind(kind) {
		names = append(names, o.Name)
	}
	if meant := match.Closest(f.Name, names); meant != "" && meant != f.Name {
		return text + "; did you mean " + meant + "?"
	}
	return text
}

func whyEmpty(ix *index.Index, first target, namespace string) string {
	kind, _ := kindFor(ix, first) // Find has resolved it
	switch {
	case first.ofAll && wasNotCollected(ix, kind, namespace):
		return notCollected(kind, namespace)
	case !kind.Namespaced || ix.Collected(kind, ""):
		return "no resources found"
	case namespace != "":
		return "no resources found in namespace " + namespace
	case listedNamespaces(ix, kind) > 0:
		return "no resources found in the " + prose.Count(listedNamespaces(ix, kind), "collected namespace")
	}
	return "no resources found among those that were collected"
}
