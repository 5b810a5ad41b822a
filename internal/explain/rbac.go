package explain

import (
	"regexp"
	"slices"

	"inquest/index"
	"inquest/internal/graph"
	"inquest/internal/prose"
)

const rbacGroup = "rbac.authorization.k8s.io"

var forbidden = regexp.MustCompile(
	`User \\*"system:serviceaccount:([^:"\\]+):([^"\\]+)\\*" cannot (\w+) resource \\*"([^"\\]+)`,
)

// Permission explains a service account's being forbidden a request, by the bindings that name it and their roles.
func Permission(g *graph.Graph, message string) Account {
	a := &account{Graph: g}
	found := forbidden.FindStringSubmatch(message)
	if found == nil {
		return a.Account
	}
	namespace, name, verb, resource := found[1], found[2], found[3], found[4]
	bindings := slices.Concat(g.OfKind(rbacGroup, "ClusterRoleBinding", ""), g.OfKind(rbacGroup, "RoleBinding", namespace))
	var roles []index.Ref
	for _, binding := range bindings {
		for _, subject := range g.Value(binding).Each("subjects") {
			if subject.Text("kind") != "ServiceAccount" || subject.Text("name") != name {
				continue
			}
			role := index.Ref{
				Group: rbacGroup,
				Kind:  g.Value(binding).Text("roleRef", "kind"),
				Name:  g.Value(binding).Text("roleRef", "name"),
			}
			if role.Kind == "Role" {
				role.Namespace = binding.Namespace
			}
			theirs := subject.Text("namespace")
			if theirs == namespace || theirs == "" {
				roles = append(roles, role)
			} else if name != "default" && (g.Object(role) == nil || grants(g.Value(role), verb, resource)) {
				a.Mend = binding
				a.because("%s names service account %s in another namespace, %s, and not in %s", Name(binding), name, theirs,
					namespace)
				a.cite(binding, subject, "The subject of %s", binding.Short())
				a.advise("Correct the subject's namespace: %s", Command(g, "edit", binding))
				return a.Account
			}
		}
	}
	granting := slices.IndexFunc(roles, func(role index.Ref) bool { return grants(g.Value(role), verb, resource) })
	switch {
	case granting >= 0:
		a.say("%s allows that, but is not bound to the account where the request goes.", Name(roles[granting]))
	case len(roles) > 0:
		a.say("The account's %s, %s, %s no rule to %s %s.", prose.Pick(len(roles), "role", "roles"), prose.List(names(roles)),
			prose.Pick(len(roles), "has", "have"), verb, resource)
	case name == "default":
		a.say("It runs as the default service account, which may do next to nothing; it may lack its serviceAccountName.")
	}
	return a.Account
}

func grants(role *index.Value, verb, resource string) bool {
	lists := func(values []*index.Value, wanted string) bool {
		return slices.Contains(texts(values), wanted) || slices.Contains(texts(values), "*")
	}
	return slices.ContainsFunc(role.Each("rules"), func(rule *index.Value) bool {
		return lists(rule.Each("verbs"), verb) && lists(rule.Each("resources"), resource)
	})
}
