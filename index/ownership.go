package index

import (
	"slices"
	"strings"
)

// ownership says which ClusterOperator answers for what.
type ownership struct {
	objects map[Ref]string
	// namespaces lists the operators that claim each namespace, the likeliest first.
	namespaces map[string][]string
}

// sharedNamespaces are listed by many operators and belong to none.
var sharedNamespaces = []string{"default", "kube-system", "openshift", "openshift-config", "openshift-config-managed"}

func findOwners(ix *Index) {
	own := ownership{objects: map[Ref]string{}, namespaces: map[string][]string{}}
	for _, op := range ix.Operators {
		claim := func(namespace string) {
			if !slices.Contains(sharedNamespaces, namespace) && !slices.Contains(own.namespaces[namespace], op.Name) {
				own.namespaces[namespace] = append(own.namespaces[namespace], op.Name)
			}
		}
		claim(homeOf(op.Name))
		claim(homeOf(op.Name) + "-operator")
		for _, v := range op.related {
			name, k := v.Text("name"), ix.byPlural[groupKind{v.Text("group"), v.Text("resource")}]
			if k == nil || name == "" {
				continue
			}
			if r := k.Ref(v.Text("namespace"), name); k.Name == "Namespace" {
				claim(name)
			} else if other, taken := own.objects[r]; k.Name != "Node" && (!taken || affinity(op.Name, k.Plural) > affinity(other, k.Plural)) {
				own.objects[r] = op.Name
			}
		}
		op.related = nil
	}
	for namespace, names := range own.namespaces {
		slices.SortStableFunc(names, func(a, b string) int { return affinity(b, namespace) - affinity(a, namespace) })
	}
	ix.owners = own
}

func homeOf(operator string) string { return "openshift-" + strings.TrimPrefix(operator, "openshift-") }

// affinity scores how much name looks like the operator's own.
func affinity(operator, name string) int {
	switch {
	case name == homeOf(operator), name == homeOf(operator)+"-operator":
		return 1000
	case strings.Contains(name, operator), strings.Contains(name, strings.ReplaceAll(operator, "-", "")):
		return len(operator)
	}
	return 0
}

// operatorOf returns the name of the ClusterOperator that answers for r, or "".
func operatorOf(ix *Index, r Ref) string {
	switch {
	case r.Kind == "ClusterOperator":
		return r.Name
	case r.Group == "machineconfiguration.openshift.io":
		return "machine-config"
	}
	namespace := r.scope()
	claimants := ix.owners.namespaces[namespace]
	if len(claimants) == 0 {
		if name, listed := ix.owners.objects[r]; listed || len(ix.Operators) > 0 {
			return name
		}
		// Without ClusterOperators, the name of the namespace is all there is to go by.
		if name, ok := strings.CutPrefix(strings.TrimSuffix(namespace, "-operator"), "openshift-"); ok && !slices.Contains(sharedNamespaces, namespace) {
			return name
		}
		return ""
	}
	for _, name := range claimants[1:] { // a guest in another's namespace gives its name to its objects
		if r.Kind != "Namespace" && (strings.HasPrefix(r.Name, name) || strings.HasPrefix(r.Name, "cluster-"+name)) {
			return name
		}
	}
	return claimants[0]
}
