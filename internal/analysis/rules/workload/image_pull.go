package workload

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// ImagePull is the rule image-pull.
var ImagePull = &diagnose.Rule{
	ID:      "image-pull",
	Summary: "Pods cannot pull their images",
	LooksFor: "Containers that have waited for an image for 5 minutes, or for 30 seconds where the image is " +
		"not there and no update is under way. Pods that fail at one registry for one reason are one finding.",
	Ignores: []string{
		"A pull in its first 5 minutes, if it may yet succeed or an update is under way.",
		"The first 30 seconds of one that cannot succeed.",
		"A pull that succeeded on a retry.",
		"Pods of the default catalogs, which fail on every disconnected cluster, are info.",
	},
	Run: findImagePulls,
}

type failedPull struct {
	FailingContainer
	pull
}

// ofDefaultCatalog reports whether a pod serves a catalog that the cluster came with or, for all that the archive shows, may do so.
func ofDefaultCatalog(p *diagnose.Pass, pod *index.Pod) bool {
	owner := *cmp.Or(pod.Owner, &index.Ref{})
	isAdded := owner.Kind == "CatalogSource" && p.Object(owner) != nil && !graph.IsDefaultCatalog(p.Graph, owner)
	return !isAdded && owner.Kind != "Job" && pod.Namespace == "openshift-marketplace" && !strings.HasPrefix(pod.Name, "marketplace-operator")
}

func findImagePulls(p *diagnose.Pass) {
	var pulls []failedPull
	for _, pod := range livePods(p) {
		for i := range pod.Containers {
			c := &pod.Containers[i]
			if graph.IsPullFailure(c.State.Reason) &&
				(p.Lasted(cmp.Or(pod.ReadyChanged, pod.Created), 5*time.Minute) || p.Graph.Health(pod.Ref).State == graph.Failed) {
				pulls = append(
					pulls,
					failedPull{FailingContainer: FailingContainer{Pod: pod, Container: c}, pull: pullOf(p.Graph, pod, c)},
				)
			}
		}
	}
	// The event that gives the reason may have expired for some pods of a registry.
	firstExplained := map[string]pull{}
	for _, pull := range slices.Backward(pulls) {
		if pull.step != "" {
			firstExplained[pull.registry] = pull.pull
		}
	}
	for i, pull := range pulls {
		if known, ok := firstExplained[pull.registry]; ok && pull.step == "" && pull.event == nil {
			pulls[i].pull = known
		}
	}
	type key struct {
		registry, cause, image string
		catalog                bool
	}
	keyOf := func(f failedPull) key {
		k := key{registry: f.registry, cause: f.step, catalog: ofDefaultCatalog(p, f.Pod) && !isNeeded(p, f.Pod)}
		if f.ofTheImage {
			k.image = f.image
		}
		return k
	}
	for _, group := range collect.GroupBy(pulls, keyOf) {
		f := describePulls(p, group)
		if keyOf(group[0]).catalog {
			f.Severity = diagnose.Info
			f.Explain("Only the operator catalog is affected. On a disconnected cluster this is expected until the " +
				"default sources are disabled.")
		}
		p.Report(f)
	}
}

// isNeeded reports whether a failing Subscription installs from the catalog that a pod serves.
func isNeeded(p *diagnose.Pass, pod *index.Pod) bool {
	return pod.Owner != nil && slices.ContainsFunc(p.Graph.Failed(), func(r index.Ref) bool {
		return r.Kind == "Subscription" &&
			slices.ContainsFunc(p.Graph.Blockers(r), func(e graph.Edge) bool { return e.To == *pod.Owner })
	})
}

func describePulls(p *diagnose.Pass, group []failedPull) *diagnose.Finding {
	f, first := &diagnose.Finding{}, group[0]
	var pods []*index.Pod
	f.Cite(first.event, "The kubelet's error")
	for _, pull := range group {
		if !f.IsAbout(pull.Pod.Ref) {
			pods = append(pods, pull.Pod)
		}
		f.About(pull.Pod.Ref)
		f.During(cmp.Or(pull.Pod.ReadyChanged, pull.Pod.Created), 0)
		f.Quote(pull.State.Entry, cmp.Or(pull.State.Message, pull.State.Reason), "%s is waiting", pull.Pod.Short())
	}
	what := "from " + cmp.Or(first.registry, "the registry")
	if first.ofTheImage {
		what = first.image
	}
	f.Title = prose.WithCause(facts.Subject(f, "Pod", "cannot", "cannot")+" pull "+what, first.step)
	if first.event != nil {
		f.Text = first.event.Message
	}
	for _, pod := range pods {
		f.About(facts.NodeRef(pod.Node))
	}
	f.Severity, f.Facts = podSeverity(p, pods), diagnose.Facts{"registry": first.registry}
	f.Explain("The image is %s.", first.image)
	if source := registryOf(first.image); source != first.registry {
		f.Explain("It is pulled from a mirror, so its source, %s, is not the cause.", source)
	}
	if first.next != "" {
		f.Advise("%s", strings.Replace(first.next, "NODE", shell.Command("%s", first.Pod.Node), 1))
	}
	f.Advise("See the full error: %s", shell.Command("oc describe %s", first.Pod.Ref))
	return f
}
