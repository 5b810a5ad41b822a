package mask

import (
	"context"
	"net/netip"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"inquest/index"
	"inquest/internal/base/match"
)

// commonWords would be missed in messages, and say nothing of whose cluster it is.
var commonWords = setOf(`admin administrator anonymous api api-int app apps arbiter archive auth bastion bootstrap
	cloud cluster compute console control-plane core default demo dev developer dns domain error example external false
	gateway git guest host idp info infra internal kubeadmin kubelet kubernetes lab ldap local localhost login mail
	master mirror must-gather name nfs node none ntp null oauth ocp ocp4 okd openshift operator pod pool prod production
	project proxy quay redhat registry root service smtp sno sso stage staging status system test time true
	unknown user vault vcenter version warning worker www`)

// identifies reports whether a name is worth a stand-in.
func (a *Anonymizer) identifies(name string) bool {
	name = strings.ToLower(name)
	isBuiltIn := strings.HasPrefix(name, "system:") || strings.HasPrefix(name, "kube:") || name == "(unauthenticated)"
	isNumber := skip(name, 0, isDigit) == len(name)
	return len(name) >= shortestName && !a.common[name] && !isBuiltIn && !isNumber && !strings.Contains(name, marker)
}

// learn numbers names in the order of the index, so that every command gives an archive the same stand-ins.
func (a *Anonymizer) learn(indexes []*index.Index) {
	for _, ix := range indexes {
		a.learnVocabulary(ix)
		a.learnPlatform(ix)
	}
	a.archive, a.seed = indexes[0].Archives[0].Path, seedOf(indexes[0])
	for _, ix := range indexes {
		a.learnCluster(ix)
		a.learnHosts(ix)
		a.learnUsers(ix)
		a.learnPaths(ix)
	}
	for _, ix := range indexes {
		a.learnTenants(ix)
		a.learnFolders(ix)
	}
	a.nameFinder = match.NewFinder(a.names, shortestName, match.AnyCase)
	a.fragmentFinder = match.NewFinder(a.fragments, shortestFragment, match.AnyCase)
	for _, ix := range indexes {
		seen := map[string]bool{}
		for _, e := range ix.Entries() {
			if !seen[e.Message] {
				seen[e.Message] = true
				a.Anonymize(e.Message)
			}
		}
	}
	for _, ix := range indexes { // last, as only audit keeps the text of these logs
		a.learnRequested(ix)
	}
}

// seedOf is the same for every gather of a cluster, and cannot be told from what is anonymised.
func seedOf(ix *index.Index) []byte {
	if ix.Cluster.ID != "" {
		return []byte(ix.Cluster.ID)
	}
	var seed []byte
	for _, e := range ix.Entries()[:min(len(ix.Entries()), 100)] {
		seed = append(seed, e.Node+e.Message...)
	}
	return seed
}

func (a *Anonymizer) learnVocabulary(ix *index.Index) {
	for _, o := range ix.Objects("Namespace") {
		if component, ok := strings.CutPrefix(o.Name, "openshift-"); ok {
			a.common[component], a.common[o.Name] = true, true
		}
	}
	for _, o := range slices.Concat(ix.Objects("Secret"), ix.Objects("ServiceAccount")) { // components are users too
		if strings.HasPrefix(o.Namespace, "openshift-") && o.Namespace != "openshift-config" && strings.Contains(o.Name, "-") {
			a.components[o.Name] = true
		}
	}
	for _, o := range ix.Operators {
		a.common[o.Name] = true
	}
	for _, k := range ix.Kinds() {
		a.common[strings.ToLower(k.Name)], a.common[k.Plural] = true, true
		// Projects take their groups under these; a group under .com may be the owner's own.
		a.public[k.Group] = strings.HasSuffix(k.Group, ".io") || strings.HasSuffix(k.Group, ".dev")
	}
}

// addName has a name replaced wherever it stands.
func (a *Anonymizer) addName(kind, name string) {
	if _, err := netip.ParseAddr(name); err == nil || !a.identifies(name) {
		return
	}
	a.addAlias(name, a.standIn(kind, name))
	if len(name) < distinctive || kind == "archive" {
		return
	}
	a.fragments = append(a.fragments, name)
	if kind == "cluster" || kind == "infra" { // the end of a host's name or a domain says little
		for start := 1; len(name)-start >= shortestGenerated; start++ {
			a.fragments = append(a.fragments, name[start:])
		}
	}
}

// addAlias also covers the form that a name takes in an environment variable.
func (a *Anonymizer) addAlias(name, standIn string) {
	a.standIns[strings.ToLower(name)] = standIn
	name = lowerASCII(name)
	for _, spelling := range spellingsOf(name) {
		a.standIns[spelling] = standIn
		a.names = append(a.names, spelling)
	}
	underscores := strings.NewReplacer("-", "_", ".", "_")
	if variable := underscores.Replace(name); variable != name {
		a.standIns[variable] = underscores.Replace(standIn)
		a.names = append(a.names, variable)
	}
}

// addDomain has a domain replaced, and the one it is registered under unless that is a public one.
func (a *Anonymizer) addDomain(domain string) {
	if !strings.Contains(domain, ".") || domain == "cluster.local" {
		return
	}
	a.addName("domain", domain)
	if _, parent := cutRegistered(strings.Split(domain, ".")); !publicDomains[parent] {
		a.addName("domain", parent)
	}
}

// addHost keeps a host's name apart from its domain, as messages use it with and without.
func (a *Anonymizer) addHost(kind, name string) {
	if _, err := netip.ParseAddr(name); err == nil {
		return
	}
	host, domain, _ := strings.Cut(name, ".")
	a.addName(kind, host)
	if _, known := a.standIns[strings.ToLower(domain)]; !known {
		a.addDomain(domain)
	}
}

// values decodes the objects of a kind. One that cannot be decoded is shown nowhere either.
func values(ix *index.Index, kind string) (decoded []*index.Value) {
	for _, k := range ix.Kinds() {
		if k.Name != kind {
			continue
		}
		for _, o := range ix.OfKind(k) {
			if v, err := o.Decode(); err == nil {
				decoded = append(decoded, v)
			}
		}
	}
	return decoded
}

func (a *Anonymizer) learnCluster(ix *index.Index) {
	a.addName("id", ix.Cluster.ID)
	for _, v := range values(ix, "DNS") {
		a.addClusterDomain(v.Text("spec", "baseDomain"))
	}
	for _, v := range values(ix, "Infrastructure") {
		_, server, _ := strings.Cut(v.Text("status", "apiServerURL"), "://api.")
		domain, _, _ := strings.Cut(server, ":")
		a.addClusterDomain(domain)
		a.addName("infra", v.Text("status", "infrastructureName"))
		for _, platform := range v.Each("status", "platformStatus") {
			for _, field := range []string{"projectID", "resourceGroupName", "networkResourceGroupName"} {
				a.addName("project", platform.Text(field))
			}
		}
	}
	if o := ix.Object(index.RefTo("ConfigMap", "kube-system", "cluster-config-v1")); o != nil {
		var install struct {
			BaseDomain string `yaml:"baseDomain"`
			Metadata   struct{ Name string }
		}
		v, err := o.Decode()
		if err == nil && yaml.Unmarshal([]byte(v.Text("data", "install-config")), &install) == nil {
			a.addClusterDomain(install.Metadata.Name + "." + install.BaseDomain)
		}
	}
	for _, v := range values(ix, "Ingress") {
		a.addClusterDomain(strings.TrimPrefix(v.Text("spec", "domain"), "apps."))
	}
	a.addName("cluster", ix.Cluster.Name)
}

// addClusterDomain takes NAME.BASE apart. A name that is a common word is replaced only there.
func (a *Anonymizer) addClusterDomain(domain string) {
	name, base, _ := strings.Cut(domain, ".")
	if name == "" || base == "" {
		return
	}
	if !strings.Contains(base, ".") {
		a.addName("cluster", name)
		a.addDomain(domain)
		return
	}
	a.addName("cluster", name)
	a.addDomain(base)
	a.addAlias(domain, a.standIn("cluster", name)+"."+a.standIn("domain", base))
}

func (a *Anonymizer) learnHosts(ix *index.Index) {
	for _, n := range ix.Nodes {
		kind := "node"
		if n.IsMaster() {
			kind = "master"
		} else if slices.Contains(n.Roles, "worker") {
			kind = "worker"
		}
		a.addHost(kind, n.Name)
		for _, address := range n.Addresses {
			a.addHost(kind, address)
		}
	}
	for _, v := range slices.Concat(values(ix, "Machine"), values(ix, "BareMetalHost")) {
		for _, address := range v.Each("status", "addresses") {
			a.addHost(roleInName(address.Text("address")), address.Text("address"))
		}
		a.addHost("host", v.Text("status", "hardware", "hostname"))
	}
	for _, o := range values(ix, "BareMetalHost") {
		a.addHost(roleInName(o.Text("metadata", "name")), o.Text("metadata", "name"))
	}
	// Nodes that are gone, or whose objects were not collected.
	seen := map[string]bool{}
	for _, e := range ix.Entries() {
		if e.Object.Kind == "Pod" { // some senders of events give their pod as their host
			seen[e.Object.Name] = true
		}
	}
	add := func(node string) {
		if !seen[node] {
			seen[node] = true
			a.addHost(roleInName(node), node)
		}
	}
	for _, e := range ix.Entries() {
		add(e.Node)
		if e.Object.Kind == "Node" {
			add(e.Object.Name)
		}
	}
	for _, p := range ix.Pods {
		add(p.Node)
	}
	for _, log := range ix.Logs {
		for _, node := range log.Nodes {
			add(node)
		}
	}
}

func roleInName(name string) string {
	for _, role := range []string{"master", "worker"} {
		if strings.Contains(name, role) {
			return role
		}
	}
	return "host"
}

func (a *Anonymizer) learnUsers(ix *index.Index) {
	users := map[string]bool{}
	for _, v := range values(ix, "User") {
		users[v.Text("metadata", "name")], users[v.Text("fullName")] = true, true
	}
	for _, v := range values(ix, "Identity") {
		users[v.Text("providerUserName")], users[v.Text("user", "name")] = true, true
	}
	for _, v := range slices.Concat(values(ix, "Group"), values(ix, "SecurityContextConstraints")) {
		for _, user := range v.Each("users") {
			users[user.Text()] = true
		}
	}
	for _, v := range slices.Concat(values(ix, "RoleBinding"), values(ix, "ClusterRoleBinding")) {
		for _, subject := range v.Each("subjects") {
			if subject.Text("kind") == "User" {
				users[subject.Text("name")] = true
			}
		}
	}
	for _, v := range values(ix, "Namespace") {
		users[v.Text("metadata", "annotations", "openshift.io/requester")] = true
	}
	for _, v := range values(ix, "CertificateSigningRequest") {
		users[v.Text("spec", "username")] = true
	}
	for _, e := range ix.Entries() {
		if e.Source == index.SourceAudit {
			_, rest, _ := strings.Cut(e.Message, e.Actor+" as ")
			impersonated, _, _ := strings.Cut(rest, " (")
			users[e.Actor], users[impersonated] = true, true
		}
		if strings.Contains(e.Message, "ser") {
			for _, groups := range quotedUser.FindAllStringSubmatch(e.Message, -1) {
				users[groups[1]] = true
			}
		}
	}
	a.addUsers(users)
	// Those who only read come last, as only audit shows them, and only it keeps the text of these logs.
	for request, err := range ix.Requests(context.Background(), nil) {
		if err == nil {
			users[request.User], users[request.Impersonated] = true, true
		}
	}
	a.addUsers(users)
}

func (a *Anonymizer) addUsers(users map[string]bool) {
	var names []string
	for name := range users {
		if !strings.Contains(name, "@") && !a.components[name] { // a mail address is known by its form
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		a.addName("user", name)
		if domain, user, ok := strings.Cut(name, `\`); ok && domain != "" {
			a.addDomainUser(domain, user)
		}
	}
}
