package kube

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/base/match"
)

// RBACGroup is the API group of roles and bindings.
const RBACGroup = "rbac.authorization.k8s.io"

// An Access is a request of a service account, as the authorizer sees it.
type Access struct {
	Account index.Ref
	// Resource may end in a subresource: pods/log. Name and Namespace are "" where the request has none.
	Verb, Group, Resource, Name, Namespace string
}

var forbidden = match.MustCompile(`(?:\\*"([^"\\]+)\\*" is forbidden: )?User \\*"system:serviceaccount:([^:"\\]+):([^"\\]+)\\*" ` +
	`cannot (\w+) resource \\*"([^"\\]+)(?:\\*" in API group \\*"([^"\\]*)\\*"(?: in the namespace \\*"([^"\\]+))?)?`)

// RefusedAccess reads the API server's refusal of a service account out of a message.
func RefusedAccess(message string) (Access, bool) {
	m := forbidden.FindStringSubmatch(message)
	if m == nil {
		return Access{}, false
	}
	return Access{Account: index.RefTo("ServiceAccount", m[2], m[3]), Verb: m[4], Resource: m[5], Group: m[6], Name: m[1], Namespace: m[7]}, true
}

// RoleOf returns the role that a binding of a namespace grants.
func RoleOf(binding *index.Value, namespace string) index.Ref {
	role := index.Ref{Group: RBACGroup, Kind: binding.Text("roleRef", "kind"), Name: binding.Text("roleRef", "name")}
	if role.Kind == "Role" {
		role.Namespace = namespace
	}
	return role
}

// IsSubject reports whether a subject of a binding in a namespace takes in a service account.
func IsSubject(subject *index.Value, namespace string, account index.Ref) bool {
	switch name := subject.Text("name"); subject.Text("kind") {
	case "ServiceAccount":
		theirs := subject.Text("namespace")
		return name == account.Name && (theirs == account.Namespace || theirs == "" && namespace == account.Namespace)
	case "User":
		return name == "system:serviceaccount:"+account.Namespace+":"+account.Name
	case "Group":
		return name == "system:authenticated" || name == "system:serviceaccounts" || name == "system:serviceaccounts:"+account.Namespace
	}
	return false
}

// RuleMismatches returns the lists of a role's rule that leave out an access: verbs, apiGroups, resources or resourceNames.
func RuleMismatches(rule *index.Value, a Access) (lists []string) {
	lacks := func(list string, wanted ...string) {
		if !slices.ContainsFunc(Texts(rule.Get(list)), func(item string) bool { return slices.Contains(wanted, item) }) {
			lists = append(lists, list)
		}
	}
	lacks("verbs", a.Verb, "*")
	lacks("apiGroups", a.Group, "*")
	if _, subresource, ok := strings.Cut(a.Resource, "/"); ok {
		lacks("resources", a.Resource, "*", "*/"+subresource)
	} else {
		lacks("resources", a.Resource, "*")
	}
	if len(rule.Each("resourceNames")) > 0 {
		lacks("resourceNames", a.Name)
	}
	return lists
}

// RoleAllows reports whether a Role or ClusterRole has a rule for an access.
func RoleAllows(role *index.Value, a Access) bool {
	return slices.ContainsFunc(role.Each("rules"), func(rule *index.Value) bool { return len(RuleMismatches(rule, a)) == 0 })
}
