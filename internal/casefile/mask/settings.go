package mask

import (
	"net/url"
	"slices"
	"strings"

	"inquest/index"
)

var (
	// namingSettings are the cluster's settings in which an administrator names things that no object need be called.
	namingSettings = setOf(`Proxy OAuth Project Image APIServer Ingress Build Scheduler Authentication
		ImageContentSourcePolicy ImageDigestMirrorSet ImageTagMirrorSet`)
	namingFields   = setOf(`name organizations teams clientID hostedDomain`)
	registryFields = setOf(`allowedRegistries blockedRegistries insecureRegistries containerRuntimeSearchRegistries domainName mirrors source`)
)

// learnSettings covers the providers, teams, registries, hosts and references that the cluster's settings name.
func (a *Anonymizer) learnSettings(ix *index.Index) {
	for _, o := range slices.Concat(ix.Objects("MachineSet"), ix.Objects("Machine")) {
		isInstallers := ix.Cluster.Name != "" && strings.HasPrefix(o.Name, ix.Cluster.Name) || ix.Node(o.Name) != nil
		if !isInstallers && !a.isPlatformSetting(o.Name) {
			a.addWord("object", stemOf(o.Name))
		}
	}
	for _, k := range ix.Kinds() {
		if !namingSettings[k.Name] || k.Namespaced || !strings.HasSuffix(k.Group, ".openshift.io") {
			continue
		}
		for _, o := range ix.OfKind(k) {
			if v, err := o.Decode(); err == nil { // one that cannot be decoded is shown nowhere either
				a.learnSetting(v.Get("spec"), "")
			}
		}
	}
}

func (a *Anonymizer) learnSetting(v *index.Value, key string) {
	for _, inner := range v.Each() {
		if v.IsMap() {
			key = inner.Key()
		}
		a.learnSetting(inner, key)
	}
	switch text := v.Text(); {
	case text == "":
	case namingFields[key] && !a.isPlatformSetting(text) && !a.platform[text]:
		a.addWord("object", text)
	case registryFields[key]:
		host, path, _ := strings.Cut(text, "/")
		if a.addBareHost(host); path != "" {
			a.addImage(text)
		}
	case key == "url", key == "issuer":
		if address, err := parseMasked(text); err == nil {
			a.addServer(address.Hostname())
		}
	case key == "noProxy":
		for host := range strings.SplitSeq(text, ",") {
			a.addBareHost(strings.TrimSpace(host))
		}
	case strings.HasSuffix(key, "Proxy"):
		if address, err := parseMasked(text); err == nil {
			a.addWord("user", address.User.Username())
			a.addBareHost(address.Host)
		}
	}
}

// parseMasked reads a URL whose password may be Redacted, which no URL can hold.
func parseMasked(address string) (*url.URL, error) {
	return url.Parse(strings.ReplaceAll(address, Redacted, "x"))
}

// addBareHost covers a host without a domain, which cannot be told by its form.
func (a *Anonymizer) addBareHost(address string) {
	if host, _, _ := strings.Cut(address, ":"); !strings.Contains(host, ".") && a.identifies(host) {
		a.addWord("host", host)
	}
}

// addServer covers the host of an identity provider. A directory's names repeat its domain in parts, and errors give it without one.
func (a *Anonymizer) addServer(name string) {
	labels := strings.Split(strings.ToLower(name), ".")
	if len(labels) == 1 {
		a.addBareHost(name)
		return
	}
	hosts, domain := cutRegistered(labels)
	if publicDomains[domain] || !isOrdinaryTLD(labels[len(labels)-1]) {
		return
	}
	if a.addDomain(domain); len(hosts) > 0 && !isOrdinaryWord(labels[0]) {
		a.addBareHost(labels[0])
	}
}
