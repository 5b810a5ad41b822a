package mask

import (
	"slices"
	"strings"

	"inquest/index"
)

// addWord has a name that a user chose replaced wherever it stands as a whole word.
func (a *Anonymizer) addWord(kind, name string) {
	lower := strings.ToLower(name)
	if a.words.has(name) || len(name) < shortestName || !isWordByte(name[0]) || a.isPlain(lower) || strings.Contains(lower, marker) {
		return
	}
	const shortestNumber = 7 // of an account or a support case. Other figures may be a date, a version or a count.
	if isNumber := skip(name, 0, isDigit) == len(name); len(name) < shortestNumber && isNumber || !isNumber && !hasLetter(name) {
		return
	}
	standIn := a.standIn(kind, name)
	for _, spelling := range spellingsOf(name) {
		a.words.add(spelling, standIn)
	}
	if variable := strings.ReplaceAll(name, "-", "_"); variable != name {
		a.words.add(variable, strings.ReplaceAll(standIn, "-", "_"))
	}
}

func hasLetter(text string) bool {
	return skip(text, 0, func(c byte) bool { return !isLetter(c) && c < 0x80 }) < len(text)
}

// addObject covers an object of a user's namespace, and the namespace. Its pods keep their suffixes, which tell them apart.
func (a *Anonymizer) addObject(o index.Ref) {
	switch {
	case o.Kind == "Namespace" || o.Kind == "Project":
		a.addNamespace(o.Name)
	case o.Kind == "PersistentVolume":
		a.addVolume(o.Name)
	case holdsWorkloads(o.Namespace) && o.Kind != "Event" && !a.platform[o.Name]:
		a.addNamespace(o.Namespace)
		a.addWord(kindOfStandIn(o.Kind), stemOf(o.Name))
	case isSetting(o) && !a.isPlatformSetting(o.Name):
		a.addWord("object", o.Name)
	default:
		a.addNamespace(o.Namespace)
	}
}

func (a *Anonymizer) addNamespace(name string) {
	if isUsersNamespace(name) {
		a.addWord("namespace", name)
	}
}

// addVolume leaves a name that is made of a claim's uid, which identifies nothing.
func (a *Anonymizer) addVolume(name string) {
	if !strings.HasPrefix(name, "pvc-") {
		a.addWord("volume", name)
	}
}

func kindOfStandIn(kind string) string {
	switch kind {
	case "Pod", "Deployment", "DeploymentConfig", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Job", "CronJob":
		return "workload"
	case "Route", "Ingress":
		return "route"
	}
	return "object"
}

// learnTenants covers what users have put on the cluster. One name has one stand-in, so namespaces and workloads go first.
func (a *Anonymizer) learnTenants(ix *index.Index) {
	refs := refsIn(ix)
	for _, r := range refs {
		a.addNamespace(r.Namespace)
	}
	for _, r := range refs {
		if kindOfStandIn(r.Kind) == "workload" {
			a.addObject(r)
		}
	}
	for _, r := range refs {
		a.addObject(r)
	}
	a.learnContents(ix)
	a.learnSettings(ix)
	for _, log := range ix.Logs {
		a.addObject(index.Ref{Kind: "Pod", Namespace: log.Object.Namespace, Name: log.Container})
	}
	for _, p := range ix.Pods {
		for _, c := range p.Containers {
			a.addObject(index.Ref{Kind: "Pod", Namespace: p.Namespace, Name: c.Name})
		}
	}
	for _, alert := range ix.Alerts {
		for _, label := range []string{"pod", "deployment", "statefulset", "daemonset", "job_name", "container", "service", "persistentvolumeclaim"} {
			a.addObject(index.Ref{Kind: "Pod", Namespace: alert.Labels["namespace"], Name: alert.Labels[label]})
		}
	}
	for _, c := range ix.Certificates {
		a.addSubject(c.Issuer)
	}
}

// refsIn lists each object that ix holds or tells of, but for OpenShift's own.
func refsIn(ix *index.Index) (refs []index.Ref) {
	seen := map[index.Ref]bool{}
	note := func(r index.Ref) {
		if !seen[r] && (!strings.HasPrefix(r.Namespace, "openshift-") || isSetting(r)) {
			seen[r], refs = true, append(refs, r)
		}
	}
	for _, k := range ix.Kinds() {
		for _, o := range ix.OfKind(k) {
			note(o.Ref)
			if o.Owner != nil && holdsWorkloads(o.Namespace) {
				note(*o.Owner)
			}
		}
	}
	for _, e := range ix.Entries() {
		note(e.Object)
	}
	for _, log := range ix.Logs {
		note(log.Object)
	}
	return refs
}

func (a *Anonymizer) learnContents(ix *index.Index) {
	for _, k := range ix.Kinds() {
		for _, o := range ix.OfKind(k) {
			isUsers := holdsWorkloads(o.Namespace) && o.Kind != "Event" && o.Kind != "ClusterServiceVersion"
			if !isUsers && !hasCloudFields[o.Kind] {
				continue
			}
			if v, err := o.Decode(); err == nil { // one that cannot be decoded is shown nowhere either
				a.learnFields(v, isUsers)
			}
		}
	}
}

var (
	// hasCloudFields are the kinds outside users' namespaces that name what a cloud account or a machine room holds.
	hasCloudFields = setOf(`PersistentVolume VolumeSnapshotContent Node Machine BareMetalHost Config DNS`)
	cloudFields    = map[string]string{"bucket": "resource", "accountName": "account", "serialNumber": "serial"}
	volumeFields   = setOf(`volumeHandle volumeID pdName diskName volumePath shareName snapshotHandle`)
	// referenceFields name objects that may be missing, as they often are in a fault.
	referenceFields = setOf(`name secretName claimName storageClassName serviceAccountName serviceName app app.kubernetes.io/name app.kubernetes.io/instance
		app.kubernetes.io/part-of`)
	// notReferences are lists whose items have a name that is no object's.
	notReferences = setOf(`env ports httpHeaders managedFields conditions sysctls`)
)

// learnFields covers the names within an object. Where it is no user's, these are only the ids of a cloud.
func (a *Anonymizer) learnFields(v *index.Value, isUsers bool) {
	for _, field := range v.Each() {
		switch key, text := field.Key(), field.Text(); {
		case text == "" && key == "env":
			for _, variable := range field.Each() {
				a.learnFields(variable.Get("valueFrom"), isUsers)
			}
		case text == "" && !notReferences[key]:
			a.learnFields(field, isUsers)
		case volumeFields[key]:
			a.addVolume(strings.TrimLeft(text[strings.LastIndexByte(text, '/')+1:], "["))
		case cloudFields[key] != "":
			a.addWord(cloudFields[key], text)
		case v.Key() == "claimRef" && key == "name":
			a.addObject(index.Ref{Namespace: v.Text("namespace"), Name: text})
		case !isUsers:
		case key == "image":
			a.addImage(text)
		case key == "host" && !strings.Contains(text, ".apps."):
			a.addWord("route", text)
		case key == "name" && isOrdinaryWord(text): // of a volume or a step, and mostly a plain word
		case key == "storageClassName" && a.isPlatformSetting(text):
		case referenceFields[key] && objectName.MatchString(text):
			a.addWord("object", stemOf(text))
		}
	}
}

// platformImages begin the names of the images of Red Hat, of Kubernetes and of Docker's library.
var platformImages = strings.Fields(`registry.redhat.io/ registry.access.redhat.com/ registry.connect.redhat.com/ registry.k8s.io/ k8s.gcr.io/
		registry.ci.openshift.org/ quay.io/openshift quay.io/okd/ quay.io/coreos/ docker.io/library/`)

// addImage covers each part of the path of an image, as a registry's errors quote them apart. The registry is a host like any other.
func (a *Anonymizer) addImage(image string) {
	if slices.ContainsFunc(platformImages, func(prefix string) bool { return strings.HasPrefix(image, prefix) }) {
		return
	}
	image, _, _ = strings.Cut(image, "@")
	parts := strings.Split(image, "/")
	if len(parts) > 1 && strings.ContainsAny(parts[0], ".:") {
		parts = parts[1:]
	}
	for _, part := range parts {
		part, _, _ = strings.Cut(part, ":")
		if strings.HasPrefix(part, "openshift") { // the rest is the platform's own, in a mirror
			return
		}
		if !strings.HasPrefix(part, "ocp-") {
			a.addWord("image", part)
		}
	}
}

// LearnObject covers an object and a node that the archive may lack, such as those of a mark from an earlier gather.
func (a *Anonymizer) LearnObject(o index.Ref, node string) {
	if a == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.addObject(o)
	if o.Kind == "Node" {
		node = o.Name
	}
	if host, _, _ := strings.Cut(node, "."); !strings.HasPrefix(host, "ip-") { // an address has its stand-in by its form
		a.addWord(roleInName(host), host)
	}
}
