package workload

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/diagnose"
	"inquest/internal/diagnose/collect"
	"inquest/internal/diagnose/facts"
	"inquest/internal/diagnose/message"
	"inquest/internal/prose"
)

// ImagePull is the rule image-pull.
var ImagePull = &diagnose.Rule{
	ID:      "image-pull",
	Summary: "Pods cannot pull their images",
	LooksFor: "Containers that have waited for an image for 5 minutes. Pods that fail at one registry for one reason " +
		"are one finding.",
	Ignores: []string{
		"A pull in its first 5 minutes.",
		"A pull that succeeded on a retry.",
		"Catalog pods, which fail on every disconnected cluster, are info.",
	},
	Run: findImagePulls,
}

var pulledImage = regexp.MustCompile(`image \\?"([^"\\]+)`)

// pullCauses maps what registries and the network answer to what it means.
var pullCauses = []struct {
	signs          []string
	cause, meaning string
}{
	{
		[]string{"unauthorized", "authentication required", "denied"},
		"the credentials are refused",
		"Check that the pull secret has a valid entry for this registry.",
	},
	{[]string{"manifest unknown", "not found"}, "the image is not there",
		"Check the image's name, and that the mirror holds it."},
	{[]string{"toomanyrequests", "too many requests"}, "it limits the rate of pulls",
		"Wait, pull with credentials, or use a mirror."},
	{[]string{"no space left"}, "the node's disk is full",
		"See what fills it: oc debug node/NODE -- chroot /host df -h /var"},
	{[]string{"x509"}, "its certificate is not trusted",
		"Add the registry's CA to the additionalTrustedCA of images.config.openshift.io/cluster."},
	{[]string{"no such host", "server misbehaving"}, "its name does not resolve", "Check DNS from the node."},
	{
		[]string{"timeout", "connection refused", "no route to host", "unreachable"},
		"it cannot be reached",
		"Check the proxy and firewall between the node and the registry.",
	},
	{[]string{""}, "", "Try the pull on the node with: podman pull"},
}

type failedPull struct {
	FailingContainer
	registry string
	cause    int
	event    *index.Entry
}

func (f failedPull) explained() bool { return pullCauses[f.cause].cause != "" }

func (f failedPull) catalog() bool {
	return f.Pod.Namespace == "openshift-marketplace" && !strings.HasPrefix(f.Pod.Name, "marketplace-operator")
}

func findImagePulls(p *diagnose.Pass) {
	var pulls []failedPull
	for _, pod := range livePods(p) {
		for i, c := range pod.Containers {
			if slices.Contains([]string{"ImagePullBackOff", "ErrImagePull", "InvalidImageName"}, c.State.Reason) &&
				p.Lasted(cmp.Or(pod.ReadyChanged, pod.Created), 5*time.Minute) {
				pulls = append(pulls, explainPull(p, FailingContainer{Pod: pod, Container: &pod.Containers[i]}))
			}
		}
	}
	// The event that gives the reason may have expired for some pods of a registry.
	firstExplained := map[string]failedPull{} // by registry
	for _, pull := range slices.Backward(pulls) {
		if pull.explained() {
			firstExplained[pull.registry] = pull
		}
	}
	for i, pull := range pulls {
		if known, ok := firstExplained[pull.registry]; ok && !pull.explained() {
			pulls[i].cause, pulls[i].event = known.cause, known.event
		}
	}
	type key struct {
		registry string
		cause    int
		catalog  bool
	}
	for _, group := range collect.GroupBy(pulls, func(f failedPull) key { return key{registry: f.registry, cause: f.cause, catalog: f.catalog()} }) {
		f, first := &diagnose.Finding{}, group[0]
		var pods []*index.Pod
		f.Cite(first.event, "The kubelet's error")
		for _, pull := range group {
			pods = collect.AppendNew(pods, pull.Pod)
			f.About(pull.Pod.Ref)
			f.During(cmp.Or(pull.Pod.ReadyChanged, pull.Pod.Created), 0)
			f.Quote(pull.State.Entry, cmp.Or(pull.State.Message, pull.State.Reason), "%s is waiting", pull.Pod.Short())
		}
		f.Title = prose.WithCause(prose.Capitalized(prose.Subject(f.Names("Pod"), "pod", "cannot",
			"cannot"))+" pull from "+cmp.Or(first.registry, "the registry"),
			pullCauses[first.cause].cause)
		f.Explain("%s cannot start without the image.", prose.Capitalized(prose.List(f.Names("Pod"))))
		for _, pod := range pods {
			f.About(facts.NodeRef(pod.Node))
		}
		f.Severity, f.Facts = podSeverity(p, pods), diagnose.Facts{"registry": first.registry}
		if first.catalog() {
			f.Severity = diagnose.Info
			f.Explain("Only the operator catalog is affected. On a disconnected cluster this is expected until the " +
				"default sources are disabled.")
		}
		f.Advise("%s", pullCauses[first.cause].meaning)
		f.Advise("See the full error: oc describe %s", first.Pod.Ref)
		p.Report(f)
	}
}

func explainPull(p *diagnose.Pass, c FailingContainer) failedPull {
	pull := failedPull{FailingContainer: c}
	text := c.State.Message
	for _, e := range p.EntriesOf(c.Pod.Ref) {
		if e.Source == index.SourceEvent && message.HasAny(e.Message, "failed to pull image") {
			pull.event, text = e, e.Message+c.State.Message
		}
	}
	pull.registry, _, _ = strings.Cut(message.Capture(pulledImage, text), "/")
	for !message.HasAny(text, pullCauses[pull.cause].signs...) {
		pull.cause++
	}
	return pull
}
