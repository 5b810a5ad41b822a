package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

var (
	refusingQuota = regexp.MustCompile(`(?:exceeded|failed) quota: ([^,:\s]+)[,:] (.*)`)
	quotaFigures  = regexp.MustCompile(`requested: (\S+), used: (\S+), limited: ([^\s\]]+)`)
	limitRange    = regexp.MustCompile(
		`(?:maximum|minimum) \S+ usage per \w+ is|limit to request ratio|must be less than or equal to \S+ limit`,
	)
	podSecurity = regexp.MustCompile(`violates PodSecurity "([^"]+)": (.*)`)
	sccField    = regexp.MustCompile(
		`((?:spec|\.?\w*[cC]ontainers)[\w.\[\]]*): Invalid value: (.*?)(?:, (?:spec\.|provider |\.containers)|\]$|$)`,
	)
)

// explainRefusal says which part of admission refuses a workload's pods.
func explainRefusal(a *account) {
	message := a.health.Message
	if _, reason, ok := strings.Cut(message, " is forbidden: "); ok {
		a.Cause = errtext.Deciding(reason)
	}
	switch {
	case refusingQuota.MatchString(message):
		explainQuota(a, refusingQuota.FindStringSubmatch(message))
	case limitRange.MatchString(message):
		explainLimitRange(a)
	case podSecurity.MatchString(message):
		found := podSecurity.FindStringSubmatch(message)
		namespace := index.RefTo("Namespace", "", a.object.Namespace)
		a.because("namespace %s enforces the PodSecurity level %s, which forbids %s", namespace.Name, found[1],
			errtext.Deciding(withoutBrackets(found[2])))
		a.cite(namespace, graph.LabelsOf(a.Graph, namespace).Get("pod-security.kubernetes.io/enforce"),
			"The level that the namespace enforces")
		a.advise("Give the pod the securityContext that the level asks for, or lower the label " +
			"pod-security.kubernetes.io/enforce.")
	case strings.Contains(message, "security context constraint"):
		explainSCC(a)
	}
	sayInjected(a)
}

var refusedContainer = regexp.MustCompile(`(initC|c)ontainers\[(\d+)\]|container "([^"]+)"|for: ([a-z][a-z0-9-]+)`)

// sayInjected is for a refusal over containers that the template does not have, so that a webhook must add them.
func sayInjected(a *account) {
	template := a.Value(a.object).Get("spec", "template")
	own := texts(kube.Containers(template.Get("spec")), "name")
	isForeign := func(found []string) bool {
		position, _ := strconv.Atoi(found[2])
		name := found[3] + found[4]
		return found[1] != "" && position >= len(template.Each("spec", found[1]+"ontainers")) ||
			name != "" && !slices.Contains(own, name)
	}
	if template == nil || !slices.ContainsFunc(refusedContainer.FindAllStringSubmatch(a.health.Message, -1), isForeign) {
		return
	}
	namespace := graph.LabelsOf(a.Graph, index.RefTo("Namespace", "", a.object.Namespace))
	onPods := func(rule *index.Value) bool { return slices.Contains(texts(rule.Each("resources")), "pods") }
	for _, config := range everywhere(a.Graph, "MutatingWebhookConfiguration") {
		for _, webhook := range a.Value(config).Each("webhooks") {
			selects := kube.Selects(webhook.Get("namespaceSelector"), namespace) &&
				kube.Selects(webhook.Get("objectSelector"), template.Get("metadata", "labels"))
			if selects && slices.ContainsFunc(webhook.Each("rules"), onPods) {
				a.say("The refused containers are not in its template; the mutating webhook %s may inject them.",
					webhook.Text("name"))
				a.cite(config, webhook.Get("name"), "A webhook that changes its pods")
			}
		}
	}
}

var bracketed = regexp.MustCompile(` \([^()]*\)`)

func withoutBrackets(text string) string { return bracketed.ReplaceAllString(text, "") }

func explainQuota(a *account, found []string) {
	quota := index.RefTo("ResourceQuota", a.object.Namespace, found[1])
	if shared := (index.Ref{Group: "quota.openshift.io", Kind: "ClusterResourceQuota", Name: found[1]}); a.Object(
		shared,
	) != nil &&
		a.Object(quota) == nil {
		quota = shared
	}
	a.Culprit = quota
	a.cite(quota, cmp.Or(a.Value(quota).Get("spec", "hard"), a.Value(quota).Get("spec", "quota", "hard")),
		"The limits of %s", quota.Short())
	figures := quotaFigures.FindStringSubmatch(found[2])
	if figures == nil {
		a.because("the quota %s refuses them: each container %s", quota.Name, found[2])
		a.say("A quota on a resource makes every container state it, and nothing in the namespace sets a default.")
		a.advise("Set those requests and limits on the containers, or give them defaults with a LimitRange.")
		return
	}
	a.because("the quota %s refuses them: it allows %s, and %s is used", quota.Name, figures[3], figures[2])
	a.say("One more pod asks for %s, which would exceed the %s.", figures[1], quota.Kind)
	a.advise("Raise the quota, or free some of it: %s", Command(a.Graph, "describe", quota))
	sayLimitRangeDefaults(a)
}

// sayLimitRangeDefaults is for a template that states no resources, so that a LimitRange decides what its pods ask for.
func sayLimitRangeDefaults(a *account) {
	if len(kube.Requests(a.Value(a.object).Get("spec", "template", "spec"))) > 0 {
		return
	}
	for _, limits := range a.OfKind("", "LimitRange", a.object.Namespace) {
		for _, item := range a.Value(limits).Each("spec", "limits") {
			if defaults := item.Get("default"); defaults != nil {
				a.say("Its containers state no resources, so LimitRange %s gives each the default limits %s.", limits.Name,
					pairs(defaults))
			}
		}
	}
}

func explainLimitRange(a *account) {
	ranges := a.OfKind("", "LimitRange", a.object.Namespace)
	if len(ranges) == 0 {
		a.say("That is a rule of a LimitRange in %s, which is not in the archive.", a.object.Namespace)
		a.advise("See its rules and defaults: %s", shell.Command("oc describe limitrange -n %s", a.object.Namespace))
		return
	}
	a.Culprit = ranges[0]
	a.because("LimitRange %s refuses them: %s", prose.List(names(ranges)), a.Cause)
	for _, item := range a.Value(ranges[0]).Each("spec", "limits") {
		for _, bound := range item.Each() {
			if bound.IsMap() {
				a.say("Its %s for a %s is %s.", bound.Key(), item.Text("type"), pairs(bound))
			}
		}
		a.cite(ranges[0], item, "The rules of %s", ranges[0].Short())
	}
	a.advise("Bring the containers' resources within it, or change it: %s", Command(a.Graph, "edit", ranges[0]))
}

func explainSCC(a *account) {
	serviceAccount := cmp.Or(a.Value(a.object).Text("spec", "template", "spec", "serviceAccountName"), "default")
	var wants []string
	for _, found := range sccField.FindAllStringSubmatch(a.health.Message, -1) {
		field := found[1][strings.LastIndexByte(found[1], '.')+1:]
		if want := fmt.Sprintf("%s %s", field, found[2]); !slices.Contains(wants, want) {
			wants = append(wants, want)
		}
	}
	a.because("no security context constraint (SCC) that service account %s may use allows them", serviceAccount)
	if len(wants) > 0 {
		a.Cause += ": " + prose.Clip(wants[0], 120)
		a.say("They are refused over %s.", strings.Join(wants[:min(len(wants), 4)], "; "))
	}
	a.advise("Take that out of the pod, or grant an SCC that allows it: %s",
		shell.Command("oc adm policy add-scc-to-user SCC -z %s -n %s", serviceAccount, a.object.Namespace))
}

// sayDefaultedResources notes that a pod's resources are not its own.
func sayDefaultedResources(a *account, pod *index.Pod) {
	note := a.Value(pod.Ref).Get("metadata", "annotations", "kubernetes.io/limit-ranger")
	if note == nil {
		return
	}
	ranges := a.OfKind("", "LimitRange", pod.Namespace)
	a.say("That comes from the defaults of %s: %s.", strings.TrimSpace("LimitRange "+prose.List(names(ranges))),
		note.Text())
	a.cite(pod.Ref, note, "What admission added")
	if len(ranges) > 0 {
		a.Culprit = ranges[0]
	}
}
