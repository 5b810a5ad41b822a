package mask

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/base/match"
)

// plainWords are those of messages and of the output's own structure. A namespace, a workload or a folder that
// is called by one tells nothing of its owner, and to replace it would garble every sentence that has the word.
var plainWords = setOf(`active after agent alert alerts all and application audit available aws azure backend backup before build builder
	bundle cache case certificate certificates check client community condition config container containers controller copy count
	critical current damaged data database degraded deployer dump entry event events evidence exit export exporter extract failed file
	files finding findings first folder for from frontend gather gathers gcp health healthy home http https image images index init
	input inquest insights inspect install journal json latest library line list log logs main manager marks message metal metrics must
	network new nodes not note notes object old out output pending pipeline previous probe progressing public pull ready reason release
	report request resources revision route rules run running second server sidecar source stable state storage subject tar
	termination tests the timeline timestamp tls tmp token tools type unhealthy update upgrade upload util volume web webhook with workload yaml
	builder-dockercfg builder-token default-dockercfg default-token deployer-dockercfg deployer-token`)

// platformNamespace matches the namespaces of OpenShift, and of the operators that are installed under a name of their own.
var platformNamespace = match.MustCompile(`^(?:default|openshift|hive|hypershift|stackrox|multicluster-engine|assisted-installer|cert-manager|` +
	`(?:istio|metallb|rhacs|nmstate)(?:-system|-operator)?|open-cluster-management(?:-.*)?|(?:openshift|kube|knative|redhat-ods)-.*)$`)

func isUsersNamespace(namespace string) bool {
	return namespace != "" && !strings.HasPrefix(namespace, "openshift-") && !platformNamespace.MatchString(namespace)
}

// learnPlatform notes the names that the platform's workloads have, and those that it gives to objects in every namespace.
func (a *Anonymizer) learnPlatform(ix *index.Index) {
	for _, p := range ix.Pods {
		if !holdsWorkloads(p.Namespace) {
			a.platform[p.Namespace] = true
			a.platform[stemOf(p.Name)], a.platform[strings.TrimSuffix(p.Name, "-"+p.Node)] = true, true
			for _, word := range wordsOf(p.Namespace) {
				a.platformWords[word] = true
			}
			for _, c := range p.Containers {
				a.platform[c.Name] = true
			}
		}
	}
	for _, o := range ix.Objects("ClusterServiceVersion") { // OLM copies these into every namespace
		if !holdsWorkloads(o.Namespace) {
			a.platform[o.Name] = true
		}
	}
}

// holdsWorkloads reports whether the objects of a namespace are named by users.
func holdsWorkloads(namespace string) bool {
	return namespace == "default" || isUsersNamespace(namespace)
}

// settingKinds are those of which both the platform and its administrators make objects, outside users' namespaces.
var settingKinds = setOf(`MachineConfig MachineConfigPool KubeletConfig ContainerRuntimeConfig StorageClass Group CatalogSource IngressController
	ImageContentSourcePolicy ImageDigestMirrorSet ImageTagMirrorSet SecurityContextConstraints PriorityClass
	ValidatingWebhookConfiguration MutatingWebhookConfiguration ClusterResourceQuota`)

func isSetting(o index.Ref) bool {
	return settingKinds[o.Kind] || o.Namespace == "openshift-config" && (o.Kind == "Secret" || o.Kind == "ConfigMap")
}

// settingWords are those in the names of the platform's settings, and of the ones that its manual has administrators make.
var settingWords = setOf(`acks addon admins anyuid args balanced baremetal bind certified chrony cni configuration credentials crio csi custom
	dockercfg ebs fips gates generated handler hostaccess hostmount hostnetwork htpass htpasswd identity initial integrated kargs kernel key
	kubeconfig managed manifests metric multus nonroot performance policy premium private privileged provider registries rendered restricted
	runtime secret serving signer snapshot ssd ssh standard support thin trusted validating validation`)

// isPlatformSetting goes by the words of a name, as nothing else tells who made 99-worker-ssh and who 99-worker-acme.
func (a *Anonymizer) isPlatformSetting(name string) bool {
	if strings.HasPrefix(name, "rendered-") || strings.Contains(name, ".") { // a pool's name and a domain have their own stand-ins
		return true
	}
	return !slices.ContainsFunc(wordsOf(stemOf(name)), func(word string) bool {
		return len(word) >= shortestName && !isDigit(word[0]) && !a.isPlain(word) && !settingWords[word] && !a.platformWords[word]
	})
}

// generatedSuffix is what controllers append to a name: a hash or random letters, both without vowels, or a count.
var generatedSuffix = match.MustCompile(`(?:-\d+-(?:build|deploy)|(?:-(?:[b-df-hj-np-tv-xz2-9]{8,10}|\d+))?(?:-[b-df-hj-np-tv-xz2-9]{5})?)$`)

// stemOf returns the part of a name that somebody chose.
func stemOf(name string) string { return name[:generatedSuffix.FindStringIndex(name)[0]] }

// isPlain reports whether a word or a name, in lower case, belongs to the platform or to the language of messages.
func (a *Anonymizer) isPlain(name string) bool {
	return a.common[name] || plainWords[name] || a.platform[name] || errorWords[name] || emptyValues[name] ||
		strings.HasPrefix(name, "openshift") || strings.HasPrefix(name, "kube-") || strings.HasPrefix(name, "system:")
}

// hasOnlyPlainWords is true of must-gather.local.4711 and etcd-2.log.
func (a *Anonymizer) hasOnlyPlainWords(name string) bool {
	return !slices.ContainsFunc(wordsOf(name), func(word string) bool { return len(word) >= shortestName && !isDigit(word[0]) && !a.isPlain(word) })
}

// isWithinPlatformName reports whether s is a part of a longer name that stays, as scheduler is of kube-scheduler.
func (a *Anonymizer) isWithinPlatformName(text string, s span) bool {
	inLabel := func(c byte) bool { return isAlnum(c) || c == '-' }
	const longestLabel = 63
	near := max(s.from-longestLabel, 0)
	from, to := near+skipBack(text[near:], s.from-near, inLabel), skip(text[:min(s.to+longestLabel, len(text))], s.to, inLabel)
	for start := from; start <= s.from; start = skip(text, start, isAlnum) + 1 {
		for end := s.to; end <= to; end = skip(text, end+1, isAlnum) {
			if name := text[start:end]; len(name) > s.to-s.from && (a.common[name] || a.platform[name]) {
				return true
			}
		}
	}
	return byteAt(text, to) == '.' && publicDomains[text[from:skip(text, to+1, isLetter)]]
}
