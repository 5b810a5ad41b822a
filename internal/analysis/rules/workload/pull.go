package workload

import (
	"strings"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/match"
	"inquest/internal/kube"
)

// A pull is where and how a container fails to get its image.
type pull struct {
	image string
	// registry is the mirror, where there is one.
	registry string
	// step is the step that fails, in words, or "" where the error does not say.
	step, next string
	// ofTheImage is set where the fault is with this one image, and not with the registry.
	ofTheImage bool
	// event is the kubelet's error, or nil where it has expired.
	event *index.Entry
}

// pullSteps tells the steps of a pull apart, from the node's own to the registry's.
var pullSteps = []struct {
	signs      *match.Regexp
	step, next string
}{
	{match.MustCompile(`no space left`), "the node's disk is full",
		"See what fills it: oc debug node/NODE -- chroot /host df -h /var"},
	{match.MustCompile(`(?:open|mkdir|write|rename|stat|symlink|readlink) /\S+ |layer not known|read-only file system`),
		"the node's own container storage fails", "Look at the node's storage: oc debug node/NODE -- chroot /host ls " +
			"-lZ /var/lib/containers"},
	{match.MustCompile(`invalid reference|invalidimagename|couldn't parse image`), "the image's name is not valid",
		"Correct the name."},
	{match.MustCompile(`short-name|short name`), "its short name is not resolved",
		"Name the image in full, with its registry."},
	{match.MustCompile(`rejected by policy|is blocked`), "the cluster's image policy blocks this registry",
		"Allow the registry in spec.registrySources of images.config.openshift.io/cluster."},
	{match.MustCompile(`signature(?:[^=]|$)`), "its signature is not accepted",
		"Check the image's signature against the cluster's policy: oc get clusterimagepolicy"},
	{match.MustCompile(`proxyconnect`), "the proxy cannot be reached", "Check the proxy: oc get proxy cluster -o yaml"},
	{match.MustCompile(`no such host|server misbehaving|lookup \S+ on `), "its name does not resolve",
		"Check the registry's name, and DNS from the node."},
	{match.MustCompile(`http response to https`), "it speaks plain HTTP",
		"Serve it over TLS, or list it under insecureRegistries."},
	{match.MustCompile(`x509`), "its certificate is not trusted", "Add the registry's CA to the additionalTrustedCA of " +
		"images.config.openshift.io/cluster."},
	{match.MustCompile(`timeout|connection refused|no route to host|unreachable|deadline exceeded`),
		"it cannot be reached",
		"Check the proxy and firewall between the node and the registry."},
	{match.MustCompile(`qps exceeded`), "the kubelet limits its own rate of pulls", ""},
	{match.MustCompile(`toomanyrequests|too many requests`), "it limits the rate of pulls",
		"Wait, pull with credentials, or use a mirror."},
	{match.MustCompile(`unauthorized|authentication required|denied|invalid username|\b40[13]\b`), "the credentials are refused",
		"Check that the pull secret has a valid entry for this registry."},
	{match.MustCompile(`no image found in|no matching manifest`), "the image is not built for the node's architecture",
		"Build it for that architecture."},
	{match.MustCompile(`manifest unknown|not found|name unknown|was deleted`), "the image is not there",
		"Check the image's name and tag, and that the registry holds it."},
	{match.MustCompile(`pull policy of never`), "its pull policy is Never, and the node lacks it",
		"Change imagePullPolicy."},
}

var (
	pulledImage  = match.MustCompile(`image \\?"([^"\\]+)`)
	imageVersion = match.MustCompile(`[:@][^/]*$`)
	mirrorError  = match.MustCompile(`Mirrors also failed: \[(\S+): ([^\n]*?)\](?:\n|\\n|\))`)
)

func pullOf(g *graph.Graph, pod *index.Pod, c *index.Container) (p pull) {
	message := c.State.Reason + ": " + c.State.Message
	for _, container := range kube.Containers(g.Value(pod.Ref).Get("spec")) {
		if container.Text("name") == c.Name {
			p.image = container.Text("image")
		}
	}
	if found := pulledImage.FindStringSubmatch(message); found != nil {
		p.image = found[1]
	}
	for _, e := range g.Warnings(pod.Ref) {
		if strings.Contains(e.Message, "to pull image") && (p.event == nil || strings.Contains(e.Message, p.image)) {
			p.event, message = e, e.Message
		}
	}
	if found := pulledImage.FindStringSubmatch(message); found != nil && p.image == "" {
		p.image = found[1]
	}
	p.registry = registryOf(p.image)
	// On a disconnected cluster the source always fails, so a mirror's error is the one that matters.
	mirrored := mirrorError.FindStringSubmatch(message)
	if mirrored != nil {
		p.registry, message = registryOf(mirrored[1]), mirrored[2]
	}
	said := strings.ToLower(strings.ReplaceAll(message, p.image, ""))
	if repository := imageVersion.ReplaceAllString(p.image, ""); strings.Contains(repository, "/") {
		said = strings.ReplaceAll(said, repository, "") // its words are no part of the error
	}
	for _, s := range pullSteps {
		if s.signs.MatchString(said) {
			p.step, p.next, p.ofTheImage = s.step, s.next, strings.HasPrefix(s.step, "the image") && mirrored == nil
			break
		}
	}
	return p
}

// registryOf returns the host of an image's name. A name without one is looked for on docker.io.
func registryOf(image string) string {
	host, _, hasPath := strings.Cut(image, "/")
	if image != "" && (!hasPath || !strings.ContainsAny(host, ".:") && host != "localhost") {
		return "docker.io"
	}
	return host
}
