package cause

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/match"
	"inquest/internal/kube"
)

var (
	refusingQuota = match.MustCompile(`(?:exceeded|failed) quota: ([^,:\s]+)[,:] (?:requested: (\S+), used: (\S+), limited: ([^\s\]]+)|must specify (\S+))?`)
	outOfRange    = match.MustCompile(
		`(max|min)imum (\S+) usage per \w+ is \S+ but (limit|request)|(\S+) max limit to request ratio|must be less than or equal to (\S+) limit`,
	)
	refusedField = match.MustCompile(
		`((?:spec|\.?\w*[cC]ontainers)[\w.\[\]]*): (?:Invalid value|Forbidden|Required value|Unsupported value|Not found|Duplicate value)`,
	)
	refusingHook   = match.MustCompile(`webhook \\*"([^"\\]+)`)
	absentRole     = match.MustCompile(`(cluster)?role\.rbac\.authorization\.k8s\.io "([^"]+)" not`)
	refusingPolicy = match.MustCompile(`ValidatingAdmissionPolicy '([^']+)' with binding '([^']+)'`)
)

// admission proposes both what refuses a request and what it refuses.
func admission(q *inquiry) {
	for _, c := range q.complaints {
		if found := refusingQuota.FindStringSubmatch(c.Text); found != nil {
			quota(q, found)
			break // the others are older
		}
	}
	for _, c := range q.complaints {
		for _, found := range outOfRange.FindAllStringSubmatch(c.Text, 4) {
			limitRange(q, found)
		}
		if found := refusingHook.FindStringSubmatch(c.Text); found != nil {
			webhook(q, found[1], c)
		}
		if found := refusingPolicy.FindStringSubmatch(c.Text); found != nil {
			policy := index.Ref{Group: "admissionregistration.k8s.io", Kind: "ValidatingAdmissionPolicy", Name: found[1]}
			q.suspect(q.fieldAt(policy, nil, "spec", "validations"), Violates, 0.7, "it denies the request")
			binding := index.Ref{Group: policy.Group, Kind: "ValidatingAdmissionPolicyBinding", Name: found[2]}
			q.suspect(q.fieldAt(binding, nil, "spec", "validationActions"), Violates, 0.65, "it applies the policy that denies the request")
		}
		if strings.Contains(c.Text, "violates PodSecurity") {
			namespace := index.RefTo("Namespace", "", q.object.Namespace)
			q.suspect(q.fieldAt(namespace, nil, "metadata", "labels", "pod-security.kubernetes.io/enforce"), Violates, 0.8, "the pods do not meet that level").
				Advice = "Give the pods the securityContext that the level asks for. Lowering the level weakens the namespace's security."
			for _, key := range []string{"privileged", "hostNetwork", "hostPID", "hostPath", "hostPort"} {
				for _, path := range q.read(q.holder).byKey[key] {
					q.suspect(q.field(q.holder, path), Violates, 0.85*q.says(strings.ToLower(key)), "the namespace's PodSecurity level forbids it")
				}
			}
		}
		if required := templateOf(q.Value(q.holder)).Get("metadata", "annotations", "openshift.io/required-scc"); required != nil {
			said := q.says(`provider "`+required.Text()+`": forbidden`, "required scc")
			q.suspect(q.fieldOf(q.holder, required), Violates, 0.85*said, "it allows only that SCC, which is absent or not for the pod's account")
		}
		for _, found := range refusedField.FindAllStringSubmatch(c.Text, 6) {
			invalidField(q, strings.TrimPrefix(strings.TrimPrefix(found[1], "spec"), "."))
		}
	}
	otherAccount(q)
	if note := q.Value(q.holder).Text("metadata", "annotations", "kubernetes.io/limit-ranger"); note != "" && q.says("oomkilled", "insufficient", "quota") > 0 {
		for _, limits := range q.OfKind("", "LimitRange", q.holder.Namespace) {
			for _, path := range q.read(limits).byKey["default"] {
				if q.container == "" || errtext.Names(note, q.container) {
					q.suspect(
						q.fieldAt(limits, path.Value(), either(q.says("cpu") > 0, "cpu", "memory")),
						Violates,
						0.7,
						"the container has its resources from this default",
					)
				}
			}
		}
	}
}

// otherAccount is for a pod that runs under the default account, while an SCC was granted to one that nothing uses.
func otherAccount(q *inquiry) {
	if q.spec == nil || q.account().Name != "default" || q.says("security context constraint") == 0 {
		return
	}
	for _, binding := range slices.Concat(q.OfKind(kube.RBACGroup, "RoleBinding", q.holder.Namespace), q.OfKind(kube.RBACGroup, "ClusterRoleBinding", "")) {
		scc, grants := strings.CutPrefix(q.Value(binding).Text("roleRef", "name"), "system:openshift:scc:")
		for _, subject := range q.Value(binding).Each("subjects") {
			name := subject.Text("name")
			isUsed := func(r index.Ref) bool {
				return !kube.HasEnded(q.Index.Pod(r).Phase) && q.Value(r).Text("spec", "serviceAccountName") == name &&
					graph.WorkloadOf(q.Graph, r) != graph.WorkloadOf(q.Graph, q.holder)
			}
			if grants && subject.Text("kind") == "ServiceAccount" && cmp.Or(subject.Text("namespace"), binding.Namespace) == q.holder.Namespace &&
				name != "default" && !slices.ContainsFunc(q.OfKind("", "Pod", q.holder.Namespace), isUsed) {
				q.suspect(q.fieldAt(q.holder, q.spec, "serviceAccountName"), Violates, 0.9, "the account %s may use the SCC %s, and this is the default account", name, scc).Want = name
			}
		}
	}
}

func quota(q *inquiry, found []string) {
	r := index.RefTo("ResourceQuota", q.object.Namespace, found[1])
	if r.Namespace == "" { // an operator passes on the refusal of a pod in its own namespace
		for _, other := range q.everywhere("ResourceQuota") {
			if other.Name == r.Name && Answerer(q.Index, other) == Answerer(q.Index, q.object) {
				r = other
			}
		}
	}
	if shared := (index.Ref{Group: "quota.openshift.io", Kind: "ClusterResourceQuota", Name: found[1]}); q.Object(r) == nil && q.Object(shared) != nil {
		r = shared
	}
	hard := cmp.Or(q.Value(r).Get("spec", "hard"), q.Value(r).Get("spec", "quota", "hard"))
	hardField := func(name string) Field {
		if hard == nil {
			return Field{Object: r, Path: "spec.hard." + name}
		}
		return q.fieldAt(r, hard, name)
	}
	if found[5] != "" {
		kind, name, _ := strings.Cut(strings.Split(found[5], ",")[0], ".")
		q.suspect(hardField(kind+"."+name), Violates, 0.68, "it makes every container state %s", found[5])
		for _, container := range kube.Containers(q.spec) {
			if container.Get("resources", kind, name) == nil {
				q.suspect(q.fieldAt(q.holder, container, "resources", kind, name), Violates, 0.65, "%s makes every container state it", r.Short())
			}
		}
		for _, limits := range q.OfKind("", "LimitRange", r.Namespace) {
			item := kube.Find(q.Value(limits).Get("spec", "limits"), "type", "Container")
			if defaults := item.Get(either(kind == "limits", "default", "defaultRequest")); defaults != nil {
				q.suspect(q.fieldAt(limits, defaults, name), Violates, 0.75, "it gives no default for what %s asks for", r.Short())
			}
		}
		return
	}
	for i, pair := range strings.Split(found[4], ",") {
		name, limit, _ := strings.Cut(pair, "=")
		field := hardField(name)
		field.Value = limit
		q.suspect(field, Violates, 0.85, "%s is used, and one more pod asks for %s", found[3], found[2]).Advice = "Raise the quota, or free some of it."
		asked, _ := kube.ParseQuantity(strings.TrimPrefix(strings.Split(found[2]+strings.Repeat(",", i), ",")[i], name+"="))
		allowed, _ := kube.ParseQuantity(limit)
		used, _ := kube.ParseQuantity(strings.TrimPrefix(strings.Split(found[3]+strings.Repeat(",", i), ",")[i], name+"="))
		// One pod is more than the whole quota, which the others keep to.
		strength := either(asked.Cmp(allowed) > 0 && used.Cmp(allowed) <= 0 && !used.IsZero(), 0.9, 0.55)
		kind, resource, qualified := strings.Cut(name, ".")
		if !qualified {
			kind, resource = "requests", name
		}
		for _, limits := range q.OfKind("", "LimitRange", r.Namespace) {
			for _, path := range q.read(limits).ending(either(kind == "limits", "default.", "defaultRequest.") + resource) {
				if given := kube.Quantity(path.Value()); given.Cmp(asked) == 0 {
					q.suspect(q.field(limits, path), Violates, strength, "it gives each container that much, and %s allows %s", r.Short(), pair)
				}
			}
		}
		amountsOf(q, kind, resource, strength, r.Short()+" allows "+pair)
		if replicas := q.fieldAt(graph.WorkloadOf(q.Graph, q.holder), nil, "spec", "replicas"); replicas.Steps != nil {
			q.suspect(replicas, Violates, 0.5, "%s allows %s", r.Short(), pair)
		}
	}
}

func limitRange(q *inquiry, found []string) {
	name := found[2] + found[4] + found[5]
	bound := cmp.Or(found[1], either(found[5] != "", "default", "maxLimitRequestRatio"))
	amountsOf(q, cmp.Or(found[3], "request")+"s", name, 0.65, "it is outside the namespace's LimitRange")
	ranges := q.OfKind("", "LimitRange", q.object.Namespace)
	for _, limits := range ranges {
		for _, path := range q.read(limits).ending(bound + "." + name) {
			q.suspect(q.field(limits, path), Violates, 0.8, "the pods of %s are outside it", graph.WorkloadOf(q.Graph, q.object).Short())
		}
	}
}

// invalidField follows a path in a refusal, such as containers[0].securityContext.runAsUser, into the template.
func invalidField(q *inquiry, path string) {
	v := q.spec
	if v == nil {
		return
	}
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' || r == '[' || r == ']' }) {
		if n, err := strconv.Atoi(step); err == nil && n < len(v.Each()) {
			v = v.Each()[n]
		} else if err == nil || step == "initContainers" && v.Get(step) == nil {
			injected(q)
			return
		} else {
			// An SCC's validator leaves securityContext out of a container's paths, and puts the pod's host namespaces into it.
			v = cmp.Or(v.Get(step), v.Get("securityContext", step), either(strings.HasPrefix(step, "host"), q.spec.Get(step), nil), v)
		}
	}
	if v != q.spec {
		q.suspect(q.fieldOf(q.holder, v), Violates, 0.85, "admission refuses it")
	}
}

// injected is for a refusal over a container that the template does not have, so that a webhook must add it.
func injected(q *inquiry) {
	namespace := graph.LabelsOf(q.Graph, index.RefTo("Namespace", "", q.object.Namespace))
	for _, config := range q.everywhere("MutatingWebhookConfiguration") {
		for _, hook := range q.Value(config).Each("webhooks") {
			onPods := slices.ContainsFunc(
				hook.Each("rules"),
				func(rule *index.Value) bool { return slices.Contains(kube.Texts(rule.Get("resources")), "pods") },
			)
			if onPods && kube.Selects(hook.Get("namespaceSelector"), namespace) &&
				kube.Selects(hook.Get("objectSelector"), templateOf(q.Value(q.holder)).Get("metadata", "labels")) {
				q.suspect(q.fieldOf(config, hook), Violates, 1, "it may add the refused container, which the template does not have")
			}
		}
	}
}

func webhook(q *inquiry, name string, c complaint) {
	config, known := graph.WebhookConfiguration(q.Graph, name)
	hook := kube.Find(q.Value(config).Get("webhooks"), "name", name)
	switch {
	case !known:
	case strings.Contains(c.lower, "denied the request"):
		q.suspect(q.fieldOf(config, hook), Governs, 0.7, "it denies the request")
	case c.call.Fault == errtext.Untrusted:
		q.suspect(q.fieldAt(config, hook, "clientConfig", "caBundle"), Violates, 0.6, "the webhook's certificate does not match it")
		q.suspect(q.fieldAt(config, hook, "clientConfig", "service"), Violates, 0.4, "the webhook cannot be called")
	case strings.Contains(c.lower, "could not find the requested resource"):
		q.suspect(q.fieldAt(config, hook, "clientConfig", "service", "path"), Violates, 0.85, "the webhook answers, but not on that path")
	default:
		q.suspect(q.fieldAt(config, hook, "clientConfig"), Violates, 0.3, "the webhook cannot be called")
		q.suspect(q.fieldOf(config, hook), Governs, 0.5, "it stands in the way of the request")
		if service := hook.Get("clientConfig", "service"); service != nil {
			to := index.RefTo("Service", service.Text("namespace"), service.Text("name"))
			if elsewhere := serviceElsewhere(q, to); elsewhere != "" && q.Object(to) == nil {
				q.suspect(q.fieldOf(config, service.Get("namespace")), Violates, 1, "the Service of that name is in %s", elsewhere).Want = elsewhere
			} else if q.isAbsent(to) {
				dangling(q, q.fieldOf(config, service.Get("name")), to, 1)
			} else if ports := q.Value(to).Get("spec", "ports"); ports != nil && kube.Find(ports, "port", cmp.Or(service.Text("port"), "443")) == nil {
				q.suspect(q.fieldAt(config, service, "port"), Violates, 0.85, "%s has no such port", to.Short())
			}
		}
	}
}

// access redoes the authorizer's decision on a request that it refused.
func access(q *inquiry) {
	for _, c := range q.complaints {
		text := strings.ReplaceAll(c.Text, `\`, "") // it may be quoted within JSON
		a, refused := kube.RefusedAccess(text)
		if !refused {
			continue
		}
		if q.Index.Kind(a.Resource) == nil {
			for _, field := range q.settingsWith(a.Resource) {
				q.suspect(field, Violates, 0.9*c.weight, "no such resource is known")
			}
		}
		before := len(q.suspects)
		bindings(q, a, c.weight)
		if found := absentRole.FindStringSubmatch(text); found != nil {
			role := index.Ref{Group: kube.RBACGroup, Kind: "ClusterRole", Name: found[2]}
			if found[1] == "" {
				role.Kind, role.Namespace = "Role", a.Namespace
			}
			q.suspect(q.whole(role), Missing, 0.8*c.weight, "a binding names it, and it does not exist")
		}
		if len(q.suspects) == before && q.holder.Name != "" {
			q.suspect(q.whole(a.Account), Governs, 0.85*c.weight, "it may not %s %s, and its roles were not collected", a.Verb, a.Resource).
				Advice = "Collect its roles: " + shell.Command("oc get roles,rolebindings -n %s -o yaml", a.Account.Namespace)
		}
		return
	}
}

func bindings(q *inquiry, a kube.Access, weight float64) {
	wanted := fmt.Sprintf("%s %s", a.Verb, strings.TrimSuffix(a.Resource+"."+a.Group, "."))
	all := slices.Concat(q.OfKind(kube.RBACGroup, "RoleBinding", cmp.Or(a.Namespace, a.Account.Namespace)), q.OfKind(kube.RBACGroup, "ClusterRoleBinding", ""))
	bound := slices.ContainsFunc(all, func(binding index.Ref) bool {
		return slices.ContainsFunc(q.Value(binding).Each("subjects"), func(subject *index.Value) bool {
			return kube.IsSubject(subject, binding.Namespace, a.Account) && subject.Text("kind") != "Group"
		})
	})
	for _, binding := range all {
		role := kube.RoleOf(q.Value(binding), binding.Namespace)
		for _, subject := range q.Value(binding).Each("subjects") {
			meant := subject.Text("kind") == "ServiceAccount" && (subject.Text("name") == a.Account.Name ||
				isSlip(subject.Text("name"), a.Account.Name) && cmp.Or(subject.Text("namespace"), binding.Namespace) == a.Account.Namespace)
			// An account that exists is another account, and the binding is its own.
			other := index.RefTo("ServiceAccount", cmp.Or(subject.Text("namespace"), binding.Namespace), subject.Text("name"))
			switch allows := kube.RoleAllows(q.Value(role), a); {
			case kube.IsSubject(subject, binding.Namespace, a.Account) && subject.Text("kind") != "Group":
				roleFaults(q, binding, role, a, wanted, weight)
			case meant && a.Account.Name != "default" && q.Object(other) == nil && (allows || q.Object(role) == nil):
				strength := either(q.Object(index.RefTo("Namespace", "", other.Namespace)) != nil && other.Namespace != a.Account.Namespace, 0.5, 1)
				strength *= either(bound, 0.6, 1.0)
				key := either(other.Name == a.Account.Name, "namespace", "name")
				q.suspect(q.fieldAt(binding, subject, key), Violates, strength*weight, "the account that is refused is %s", a.Account)
			case allows && binding.Namespace != "":
				q.suspect(q.fieldOf(binding, subject), Violates, 0.55*weight, "it grants %s, but not to %s", wanted, a.Account.Short())
				q.suspect(
					q.fieldAt(q.holder, q.spec, "serviceAccountName"),
					Violates,
					0.75*weight,
					"%s may %s, and this account may not",
					other.Short(),
					wanted,
				)
			}
		}
	}
	if bound {
		return
	}
	for _, role := range q.OfKind(kube.RBACGroup, "Role", a.Namespace) {
		isItsBinding := func(binding index.Ref) bool { return kube.RoleOf(q.Value(binding), binding.Namespace) == role }
		if i := slices.IndexFunc(all, isItsBinding); kube.RoleAllows(q.Value(role), a) && i < 0 {
			q.suspect(q.whole(index.Ref{Group: kube.RBACGroup, Kind: "RoleBinding", Namespace: role.Namespace, Name: role.Name}), Missing, 0.9*weight,
				"%s allows it, and is bound to nobody", role.Short())
		} else if i >= 0 && len(q.Value(all[i]).Each("subjects")) == 0 {
			q.suspect(q.fieldAt(all[i], nil, "subjects"), Violates, weight, "it binds %s to nobody", role.Short())
		}
	}
	if a.Account.Name == "default" {
		q.suspect(q.fieldAt(q.holder, q.spec, "serviceAccountName"), Violates, 0.7*weight, "the default account may not %s", wanted)
	}
}

func roleFaults(q *inquiry, binding, role index.Ref, a kube.Access, wanted string, weight float64) {
	if q.Object(role) == nil {
		if q.isAbsent(role) || len(q.OfKind(role.Group, role.Kind, role.Namespace)) > 0 {
			dangling(q, q.fieldAt(binding, nil, "roleRef", "name"), role, weight)
		}
		return
	}
	if kube.RoleAllows(q.Value(role), a) {
		return
	}
	q.suspect(q.fieldAt(role, nil, "rules"), Violates, 0.7*weight, "none lets %s %s", a.Account.Short(), wanted)
	for _, rule := range q.Value(role).Each("rules") {
		if lists := kube.RuleMismatches(rule, a); len(lists) == 1 {
			strength, field := either(lists[0] == "resources", 0.8, 1), q.fieldAt(role, rule, lists[0])
			for _, item := range rule.Each(lists[0]) {
				if isSlip(item.Text(), a.Resource) || isSlip(item.Text(), a.Verb) {
					field = q.fieldOf(role, item)
				}
			}
			q.suspect(field, Violates, strength*weight, "but for this, the rule would let %s %s", a.Account.Short(), wanted)
		}
	}
}
