package explain

import (
	"slices"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

// Permission explains a service account's being forbidden a request, by the bindings that name it and their roles.
func Permission(g *graph.Graph, message string) Account {
	a := &account{Graph: g}
	access, found := kube.RefusedAccess(message)
	if !found {
		return a.Account
	}
	namespace, name, verb, resource := access.Account.Namespace, access.Account.Name, access.Verb, access.Resource
	bindings := slices.Concat(g.OfKind(kube.RBACGroup, "ClusterRoleBinding", ""), g.OfKind(kube.RBACGroup, "RoleBinding", namespace))
	var roles []index.Ref
	for _, binding := range bindings {
		for _, subject := range g.Value(binding).Each("subjects") {
			if subject.Text("kind") != "ServiceAccount" || subject.Text("name") != name {
				continue
			}
			role, theirs := kube.RoleOf(g.Value(binding), binding.Namespace), subject.Text("namespace")
			// An account that exists in that other namespace is another account, and the binding is its own.
			isAnother := g.Object(index.RefTo("ServiceAccount", theirs, name)) != nil
			if kube.IsSubject(subject, binding.Namespace, access.Account) {
				roles = append(roles, role)
			} else if name != "default" && !isAnother && (g.Object(role) == nil || kube.RoleAllows(g.Value(role), access)) {
				a.Culprit = binding
				a.because("%s names service account %s in another namespace, %s, and not in %s", Name(binding), name, theirs,
					namespace)
				a.cite(binding, subject, "The subject of %s", binding.Short())
				a.advise("Correct the subject's namespace: %s", Command(g, "edit", binding))
				return a.Account
			}
		}
	}
	granting := slices.IndexFunc(roles, func(role index.Ref) bool { return kube.RoleAllows(g.Value(role), access) })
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
