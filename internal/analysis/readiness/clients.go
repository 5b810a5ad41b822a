package readiness

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/kube"
)

// IsPast reports whether a cluster already runs a release of Kubernetes, or a later one. It still counts requests for what that removed.
func IsPast(c index.Cluster, kubernetes string) bool {
	current, known := parseRelease(c.Version)
	removal, ok := parseRelease(kubernetes)
	return known && ok && removal.compareMinor(current.kubernetes()) <= 0
}

func (a *assessor) findRemovedAPIs() {
	for _, count := range a.Called("apirequestcounts") {
		status := a.g.Value(count.Ref).Get("status")
		in := status.Text("removedInRelease")
		removal, ok := parseRelease(in)
		if !ok || status.Int("requestCount") == 0 || IsPast(a.Cluster, in) || a.Target != "" && removal.compareMinor(a.target.kubernetes()) > 0 {
			continue
		}
		var users []string
		for _, hour := range status.Each("last24h") {
			for _, node := range hour.Each("byNode") {
				users = append(users, kube.Texts(node.Get("byUser"), "username")...)
			}
		}
		slices.Sort(users)
		if others := slices.DeleteFunc(slices.Compact(slices.Clone(users)), a.isUpdatedToo); len(others) > 0 || len(users) == 0 {
			a.add(
				Obstacle{Check: RemovedAPI, Level: Risky, Object: count.Ref, Origin: count.Origin.At(status.Get("removedInRelease")), Name: in, Names: others},
			)
		}
	}
}

// isUpdatedToo reports whether a user of the API is a part of the release.
func (a *assessor) isUpdatedToo(user string) bool {
	if account, ok := strings.CutPrefix(user, "system:serviceaccount:"); ok {
		namespace, name, _ := strings.Cut(account, ":")
		return namespace == "kube-system" || namespace == "openshift-cluster-version" || namespace == "openshift-infra" ||
			namespace != "openshift-operators" && graph.InPlatform(namespace) && a.OperatorOf(index.RefTo("ServiceAccount", namespace, name)) != ""
	}
	return strings.HasPrefix(user, "system:kube-") || strings.HasPrefix(user, "system:node:") || user == "system:apiserver"
}

// findWebhooks finds those from outside the platform that refuse its requests while their own pods are being drained.
func (a *assessor) findWebhooks() {
	for _, o := range slices.Concat(a.Called("validatingwebhookconfigurations"), a.Called("mutatingwebhookconfigurations")) {
		for _, hook := range a.g.Value(o.Ref).Each("webhooks") {
			service := index.RefTo("Service", hook.Text("clientConfig", "service", "namespace"), hook.Text("clientConfig", "service", "name"))
			isPlatforms := service.Name == "" && strings.HasSuffix(hook.Text("name"), ".openshift.io") ||
				service.Namespace != "openshift-operators" && graph.InPlatform(service.Namespace) && (a.InInstall(o.Created) || a.OperatorOf(service) != "")
			if isPlatforms || cmp.Or(hook.Text("failurePolicy"), "Fail") != "Fail" || !a.reachesPlatform(hook) {
				continue
			}
			if resources := a.platformResources(hook); len(resources) > 0 {
				a.add(Obstacle{Check: Webhook, Level: Risky, Object: o.Ref, Origin: o.Origin.At(hook), Name: hook.Text("name"), Names: resources})
			}
		}
	}
}

func (a *assessor) reachesPlatform(hook *index.Value) bool {
	selects := func(field string, labels *index.Value) bool {
		return hook.Get(field) == nil || kube.Selects(hook.Get(field), labels)
	}
	if !selects("objectSelector", nil) {
		return false
	}
	platform := slices.DeleteFunc(slices.Clone(a.Objects("Namespace")), func(ns *index.Object) bool { return !graph.InPlatform(ns.Name) })
	return len(platform) == 0 && selects("namespaceSelector", nil) || slices.ContainsFunc(platform, func(ns *index.Object) bool {
		return selects("namespaceSelector", a.g.Value(ns.Ref).Get("metadata", "labels"))
	})
}

func (a *assessor) platformResources(hook *index.Value) (resources []string) {
	isPlatforms := func(group string) bool {
		return slices.Contains(
			[]string{
				"*",
				"",
				"apps",
				"batch",
				"policy",
				"rbac.authorization.k8s.io",
				"apiextensions.k8s.io",
				"config.openshift.io",
				"machineconfiguration.openshift.io",
			},
			group,
		)
	}
	for _, rule := range hook.Each("rules") {
		if slices.ContainsFunc(rule.Each("apiGroups"), func(group *index.Value) bool { return isPlatforms(group.Text()) }) {
			resources = append(resources, kube.Texts(rule.Get("resources"))...)
		}
	}
	resources = slices.DeleteFunc(resources, func(resource string) bool { // with any group, it may be a user's own
		plural, _, _ := strings.Cut(resource, "/")
		return plural != "*" && (a.Kind(plural) == nil || !isPlatforms(a.Kind(plural).Group))
	})
	slices.Sort(resources)
	return slices.Compact(resources)
}
