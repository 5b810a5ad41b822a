package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/prose"
)

var imagePull = &Rule{
	ID:       "image-pull",
	Summary:  "Pods cannot pull their images",
	LooksFor: "Containers that have waited for an image for 5 minutes. Pods that fail at one registry for one reason are one finding.",
	Ignores:  "A pull that succeeded on a retry. Catalog pods, which fail on every disconnected cluster, are info.",
	run:      findImagePulls,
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
	{[]string{"manifest unknown", "not found"}, "the image is not there", "Check the image's name, and that the mirror holds it."},
	{[]string{"toomanyrequests", "too many requests"}, "it limits the rate of pulls", "Wait, pull with credentials, or use a mirror."},
	{[]string{"no space left"}, "the node's disk is full", "See what fills it: oc debug node/NODE -- chroot /host df -h /var"},
	{[]string{"x509"}, "its certificate is not trusted", "Add the registry's CA to the additionalTrustedCA of images.config.openshift.io/cluster."},
	{[]string{"no such host", "server misbehaving"}, "its name does not resolve", "Check DNS from the node."},
	{
		[]string{"timeout", "connection refused", "no route to host", "unreachable"},
		"it cannot be reached",
		"Check the proxy and firewall between the node and the registry.",
	},
	{[]string{""}, "", "Try the pull on the node with: podman pull"},
}

type failedPull struct {
	failingContainer
	registry string
	cause    int
	event    *index.Entry
}

func (f failedPull) explained() bool { return pullCauses[f.cause].cause != "" }

func (f failedPull) catalog() bool {
	return f.pod.Namespace == "openshift-marketplace" && !strings.HasPrefix(f.pod.Name, "marketplace-operator")
}

func findImagePulls(p *pass) {
	var pulls []failedPull
	for _, pod := range p.livePods() {
		for i, c := range pod.Containers {
			if slices.Contains([]string{"ImagePullBackOff", "ErrImagePull", "InvalidImageName"}, c.State.Reason) &&
				p.lasted(cmp.Or(pod.ReadyChanged, pod.Created), 5*time.Minute) {
				pulls = append(pulls, p.explainPull(failingContainer{pod, &pod.Containers[i]}))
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
	for _, group := range groupBy(pulls, func(f failedPull) key { return key{f.registry, f.cause, f.catalog()} }) {
		f, first := &Finding{}, group[0]
		var pods []*index.Pod
		f.cite(first.event, "The kubelet's error")
		for _, pull := range group {
			pods = appendNew(pods, pull.pod)
			f.about(pull.pod.Ref)
			f.during(cmp.Or(pull.pod.ReadyChanged, pull.pod.Created), 0)
			f.quote(pull.State.Entry, cmp.Or(pull.State.Message, pull.State.Reason), "%s is waiting", pull.pod.Short())
		}
		f.Title = withCause(capitalized(subjectAnd(f.names("Pod"), "pod", "cannot", "cannot"))+" pull from "+cmp.Or(first.registry, "the registry"),
			pullCauses[first.cause].cause)
		f.explain("%s cannot start without the image.", capitalized(prose.List(f.names("Pod"))))
		for _, pod := range pods {
			f.about(nodeRef(pod.Node))
		}
		f.Severity, f.Facts = p.podSeverity(pods), Facts{"registry": first.registry}
		if first.catalog() {
			f.Severity = Info
			f.explain("Only the operator catalog is affected. On a disconnected cluster this is expected until the default sources are disabled.")
		}
		f.advise("%s", pullCauses[first.cause].meaning)
		f.advise("See the full error: oc describe %s", first.pod.Ref)
		p.report(f)
	}
}

func (p *pass) explainPull(c failingContainer) failedPull {
	pull := failedPull{failingContainer: c}
	text := c.State.Message
	for _, e := range p.EntriesOf(c.pod.Ref) {
		if e.Source == index.SourceEvent && says(e.Message, "failed to pull image") {
			pull.event, text = e, e.Message+c.State.Message
		}
	}
	pull.registry, _, _ = strings.Cut(capture(pulledImage, text), "/")
	for !says(text, pullCauses[pull.cause].signs...) {
		pull.cause++
	}
	return pull
}
