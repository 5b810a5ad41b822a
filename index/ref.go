package index

import (
	"cmp"
	"strconv"
	"strings"
)

// A Ref names an object, whether or not the archive holds it. The core group is "".
type Ref struct {
	Group, Kind, Namespace, Name string
}

// RefTo names an object of a well-known kind, filling in its group.
func RefTo(kind, namespace, name string) Ref { return normalRef("", kind, namespace, name) }

// normalRef mends the references that events carry: they often lack the API
// version, and give cluster-scoped objects a namespace.
func normalRef(apiVersion, kind, namespace, name string) Ref {
	r := Ref{groupOf(apiVersion), kind, namespace, name}
	if k := knownKinds[kind]; k != nil && (r.Group == "" || r.Group == k.Group) {
		r.Group = k.Group
		if !k.Namespaced {
			r.Namespace = ""
		}
	}
	return r
}

func groupOf(apiVersion string) string {
	group, _, versioned := strings.Cut(apiVersion, "/")
	if !versioned {
		return ""
	}
	return group
}

// Short gives r as oc would accept it, without its namespace: "co/etcd".
func (r Ref) Short() string {
	if r.Kind == "" {
		return r.Name
	}
	if k := knownKinds[r.Kind]; k != nil && k.label != "" {
		return k.label + "/" + r.Name
	}
	return strings.ToLower(r.Kind) + "/" + r.Name
}

// String gives r with its namespace: "pod/etcd-0 -n openshift-etcd".
func (r Ref) String() string {
	if r.Namespace == "" {
		return r.Short()
	}
	return r.Short() + " -n " + r.Namespace
}

// Compare orders refs by kind, group, namespace and name.
func (r Ref) Compare(o Ref) int {
	return cmp.Or(strings.Compare(r.Kind, o.Kind), strings.Compare(r.Group, o.Group),
		strings.Compare(r.Namespace, o.Namespace), strings.Compare(r.Name, o.Name))
}

// scope is the namespace that r lies in, or is.
func (r Ref) scope() string {
	if r.Kind == "Namespace" {
		return r.Name
	}
	return r.Namespace
}

// An Origin is where something stands in the input.
type Origin struct {
	Archive int    // position in Index.Archives
	File    string // nested archives are joined with "!/"
	Line    int    // 1-based
}

// String gives o as file:line.
func (o Origin) String() string {
	if o.Line == 0 {
		return o.File
	}
	return o.File + ":" + strconv.Itoa(o.Line)
}

// At returns the origin of v, a value of the object that starts at o. For nil it returns o.
func (o Origin) At(v *Value) Origin {
	o.Line = cmp.Or(v.Line(), o.Line)
	return o
}

func (o Origin) compare(p Origin) int {
	return cmp.Or(cmp.Compare(o.Archive, p.Archive), strings.Compare(o.File, p.File), cmp.Compare(o.Line, p.Line))
}
