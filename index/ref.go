package index

import (
	"cmp"
	"strconv"
	"strings"

	"inquest/index/internal/kinds"
)

// A Ref names an object, whether or not the archive holds it. The core group is "".
type Ref struct {
	Group, Kind, Namespace, Name string
}

// RefTo names an object of a well-known kind, filling in its group.
func RefTo(kind, namespace, name string) Ref { return normalRef("", kind, namespace, name) }

func normalRef(apiVersion, kind, namespace, name string) Ref {
	return Ref(kinds.NewRef(apiVersion, kind, namespace, name))
}

// Short gives r as oc would accept it, without its namespace: "co/etcd".
func (r Ref) Short() string {
	if r.Kind == "" {
		return r.Name
	}
	if k := kinds.Known[r.Kind]; k != nil && k.Label != "" {
		return k.Label + "/" + r.Name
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
func (o Origin) At(v *Value) Origin { return o.onLine(v.Line()) }

// onLine moves o to a line of the same file, unless that is 0.
func (o Origin) onLine(line int) Origin {
	o.Line = cmp.Or(line, o.Line)
	return o
}

func (o Origin) compare(p Origin) int {
	return cmp.Or(cmp.Compare(o.Archive, p.Archive), strings.Compare(o.File, p.File), cmp.Compare(o.Line, p.Line))
}
