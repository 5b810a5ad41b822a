package explain

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
)

// A Pull is why a container does not get its image.
type Pull struct {
	Account
	Image string
	// Registry is where the pull fails: the mirror, where there is one.
	Registry string
	// Step is the step that fails, in words, or "" where the error does not say.
	Step string
	// OfTheImage is set where the fault is with this one image, and not with the registry.
	OfTheImage bool
	// Event is the kubelet's error, or nil where it has expired.
	Event *index.Entry
}

// The steps of a pull that need more than their words.
const (
	badCredentials = "the credentials are refused"
	noImage        = "the image is not there"
	untrusted      = "its certificate is not trusted"
)

// pullSteps tells the steps of a pull apart, from the node's own to the registry's.
var pullSteps = []struct {
	signs      *regexp.Regexp
	step, next string
}{
	{regexp.MustCompile(`no space left`), "the node's disk is full",
		"See what fills it: oc debug node/NODE -- chroot /host df -h /var"},
	{regexp.MustCompile(`(?:open|mkdir|write|rename|stat|symlink|readlink) /\S+ |layer not known|read-only file system`),
		"the node's own container storage fails", "Look at the node's storage: oc debug node/NODE -- chroot /host ls " +
			"-lZ /var/lib/containers"},
	{regexp.MustCompile(`invalid reference|invalidimagename|couldn't parse image`), "the image's name is not valid",
		"Correct the name."},
	{regexp.MustCompile(`short-name|short name`), "its short name is not resolved",
		"Name the image in full, with its registry."},
	{regexp.MustCompile(`rejected by policy|is blocked`), "the cluster's image policy blocks this registry",
		"Allow the registry in spec.registrySources of images.config.openshift.io/cluster."},
	{regexp.MustCompile(`signature`), "its signature is not accepted",
		"Check the image's signature against the cluster's policy: oc get clusterimagepolicy"},
	{regexp.MustCompile(`proxyconnect`), "the proxy cannot be reached", "Check the proxy: oc get proxy cluster -o yaml"},
	{regexp.MustCompile(`no such host|server misbehaving|lookup \S+ on `), "its name does not resolve",
		"Check the registry's name, and DNS from the node."},
	{regexp.MustCompile(`http response to https`), "it speaks plain HTTP",
		"Serve it over TLS, or list it under insecureRegistries."},
	{regexp.MustCompile(`x509`), untrusted, "Add the registry's CA to the additionalTrustedCA of " +
		"images.config.openshift.io/cluster."},
	{regexp.MustCompile(`timeout|connection refused|no route to host|unreachable|deadline exceeded`),
		"it cannot be reached",
		"Check the proxy and firewall between the node and the registry."},
	{regexp.MustCompile(`toomanyrequests|too many requests|qps exceeded`), "it limits the rate of pulls",
		"Wait, pull with credentials, or use a mirror."},
	{regexp.MustCompile(`unauthorized|authentication required|denied|invalid username|\b40[13]\b`), badCredentials,
		"Check that the pull secret has a valid entry for this registry."},
	{regexp.MustCompile(`no image found in|no matching manifest`), "the image is not built for the node's architecture",
		"Build it for that architecture."},
	{regexp.MustCompile(`manifest unknown|not found|name unknown|was deleted`), noImage,
		"Check the image's name and tag, and that the registry holds it."},
	{regexp.MustCompile(`pull policy of never`), "its pull policy is Never, and the node lacks it",
		"Change imagePullPolicy."},
}

var (
	pulledImage  = regexp.MustCompile(`image \\?"([^"\\]+)`)
	imageVersion = regexp.MustCompile(`[:@][^/]*$`)
	mirrorError  = regexp.MustCompile(`Mirrors also failed: \[(\S+): ([^\n]*?)\](?:\n|\\n|\))`)
)

// PullOf explains why a container waits for its image.
func PullOf(g *graph.Graph, pod *index.Pod, c *index.Container) Pull {
	a := &account{Graph: g, object: pod.Ref}
	pull := Pull{Image: specOf(a, pod, c.Name).Text("image")}
	if found := pulledImage.FindStringSubmatch(c.State.Message); found != nil {
		pull.Image = found[1]
	}
	message := c.State.Reason + ": " + c.State.Message
	for _, e := range g.Warnings(pod.Ref) {
		if strings.Contains(e.Message, "to pull image") && (pull.Event == nil || strings.Contains(e.Message, pull.Image)) {
			pull.Event, message = e, e.Message
		}
	}
	if found := pulledImage.FindStringSubmatch(message); found != nil && pull.Image == "" {
		pull.Image = found[1]
	}
	pull.Registry = registryOf(pull.Image)
	// On a disconnected cluster the source always fails, so a mirror's error is the one that matters.
	mirrored := mirrorError.FindStringSubmatch(message)
	if mirrored != nil {
		pull.Registry, message = registryOf(mirrored[1]), mirrored[2]
	}
	said := strings.ToLower(strings.ReplaceAll(message, pull.Image, ""))
	if repository := imageVersion.ReplaceAllString(pull.Image, ""); strings.Contains(repository, "/") {
		said = strings.ReplaceAll(said, repository, "") // its words are no part of the error
	}
	for _, s := range pullSteps {
		if s.signs.MatchString(said) {
			pull.Step = s.step
			a.advise("%s", strings.Replace(s.next, "NODE", pod.Node, 1))
			break
		}
	}
	a.Cause, pull.OfTheImage = pull.Step, strings.HasPrefix(pull.Step, "the image") && mirrored == nil
	a.say("The image is %s.", pull.Image)
	if pull.Event != nil || pull.Step != "" {
		a.say("The error is: %s.", errtext.Deciding(message))
		a.Cause = cmp.Or(pull.Step, errtext.Deciding(message))
	}
	sayMirrors(a, pull, mirrored != nil)
	sayPullSettings(a, pod, pull)
	pull.Account = a.Account
	return pull
}

// registryOf returns the host of an image's name. A name without one is looked for on docker.io.
func registryOf(image string) string {
	host, _, hasPath := strings.Cut(image, "/")
	if image != "" && (!hasPath || !strings.ContainsAny(host, ".:") && host != "localhost") {
		return "docker.io"
	}
	return host
}

func sayMirrors(a *account, pull Pull, tried bool) {
	if mirrors := graph.MirrorsOf(a.Graph, pull.Image); len(mirrors) > 0 {
		mirror := mirrors[0]
		switch {
		case tried:
			a.say("%s sends the pull to the mirror %s, so the source, %s, is not the cause.", Name(mirror.Policy),
				pull.Registry, registryOf(pull.Image))
		case !strings.Contains(pull.Image, "@") && mirror.Policy.Kind != "ImageTagMirrorSet":
			a.Cause += "; the mirror is not used, as the image is named by tag"
			a.say("%s mirrors it only when it is named by digest.", Name(mirror.Policy))
			a.advise("Name the image by digest, or add an ImageTagMirrorSet.")
			a.Culprit = mirror.Policy
		}
		a.cite(mirror.Policy, mirror.Entry.Get("source"), "The source that %s mirrors", mirror.Policy.Short())
		return
	}
	if tried {
		a.say("That is the mirror's error; the source, %s, is not the cause.", registryOf(pull.Image))
	}
}

func sayPullSettings(a *account, pod *index.Pod, pull Pull) {
	settings := graph.Setting("Image")
	for _, list := range a.Value(settings).Each("spec", "registrySources") {
		if strings.Contains(pull.Step, "policy blocks") &&
			slices.Contains([]string{"allowedRegistries", "blockedRegistries"}, list.Key()) {
			a.Culprit = settings
			a.say("In the cluster's Image configuration, %s is %s.", list.Key(), strings.Join(texts(list.Each()), ", "))
			a.cite(settings, list, "The cluster's %s", list.Key())
		}
	}
	switch secrets := texts(a.Value(pod.Ref).Each("spec", "imagePullSecrets"), "name"); pull.Step {
	case badCredentials:
		own := slices.DeleteFunc(secrets, func(name string) bool { return strings.Contains(name, "-dockercfg-") })
		if len(own) > 0 {
			a.say("It pulls with the %s %s.", prose.Pick(len(own), "Secret", "Secrets"), prose.List(own))
		} else {
			sayNoPullSecret(a, pod, pull)
		}
	case untrusted:
		bundle := index.RefTo("ConfigMap", "openshift-config", a.Value(settings).Text("spec", "additionalTrustedCA", "name"))
		key := strings.Replace(pull.Registry, ":", "..", 1)
		if a.Object(settings) != nil && bundle.Name == "" {
			a.say("The cluster's Image configuration sets no additionalTrustedCA.")
		} else if a.Object(bundle) != nil && a.Value(bundle).Get("data", key) == nil {
			a.say("ConfigMap %s, the additionalTrustedCA, has no key %s.", bundle.Name, key)
		}
	}
}

func sayNoPullSecret(a *account, pod *index.Pod, pull Pull) {
	serviceAccount := cmp.Or(a.Value(pod.Ref).Text("spec", "serviceAccountName"), "default")
	if path := strings.Split(pull.Image, "/"); strings.HasPrefix(pull.Registry, "image-registry.") && len(path) == 3 &&
		path[1] != pod.Namespace {
		a.say("The image is of another namespace, %s, where service account %s needs the role system:image-puller.",
			path[1], serviceAccount)
		return
	}
	a.say("Neither the pod nor its service account %s has imagePullSecrets of its own, so only the cluster's global "+
		"pull secret "+
		"(openshift-config/pull-secret) is used.", serviceAccount)
	for _, secret := range a.OfKind("", "Secret", pod.Namespace) {
		if !graph.InPlatform(pod.Namespace) && a.Value(secret).Text("type") == "kubernetes.io/dockerconfigjson" {
			a.say("The pull secret %s is in the namespace, but is not linked to the pod.", secret.Name)
		}
	}
}
