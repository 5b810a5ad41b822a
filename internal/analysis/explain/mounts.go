package explain

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/graph"
)

// sayMountAt says where a file that an error names comes from.
func sayMountAt(a *account, pod *index.Pod, spec *index.Value, message string) {
	longest := "/"
	for _, at := range texts(spec.Each("volumeMounts"), "mountPath") {
		if len(at) > len(longest) && strings.Contains(message, at) {
			longest = at
		}
	}
	for _, mount := range spec.Each("volumeMounts") {
		if mount.Text("mountPath") != longest {
			continue
		}
		for _, source := range volumeOf(a, pod, mount).Each() {
			name := cmp.Or(source.Text("name"), source.Text("secretName"), source.Text("claimName"), source.Text("path"))
			if name != "" {
				a.say("The path %s is mounted from the %s %s.", mount.Text("mountPath"), source.Key(), name)
			}
		}
	}
}

// volumeOf returns the volume behind a mount, or nil.
func volumeOf(a *account, pod *index.Pod, mount *index.Value) *index.Value {
	for _, volume := range a.Value(pod.Ref).Each("spec", "volumes") {
		if volume.Text("name") == mount.Text("name") {
			return volume
		}
	}
	return nil
}

var (
	absolutePath = regexp.MustCompile(`(?:/[\w.+-]+){2,}`)
	fileAbsent   = regexp.MustCompile(`(?i)no such file|not found|cannot find module`)
)

// explainHiddenFile is for a file that is not found in a folder over which a ConfigMap without it is mounted.
func explainHiddenFile(a *account, pod *index.Pod, spec *index.Value, message string) {
	if !fileAbsent.MatchString(message) {
		return
	}
	for _, mount := range spec.Each("volumeMounts") {
		source := volumeOf(a, pod, mount).Get("configMap")
		if source == nil || mount.Text("subPath") != "" || source.Get("items") != nil {
			continue
		}
		configMap, folder := index.RefTo("ConfigMap", pod.Namespace, source.Text("name")), path.Clean(mount.Text("mountPath"))
		for _, file := range absolutePath.FindAllString(message, -1) {
			key, below := strings.CutPrefix(file, folder+"/")
			held := cmp.Or(a.Value(configMap).Get("data", key), a.Value(configMap).Get("binaryData", key))
			if !below || held != nil || a.Object(configMap) == nil {
				continue
			}
			a.because("ConfigMap %s is mounted over %s, and has no %s", configMap.Name, folder, key)
			a.say("The mount hides whatever the image has in that folder.")
			a.cite(pod.Ref, mount.Get("mountPath"), "Where it is mounted")
			a.advise("Add the key, or mount single files with subPath: %s",
				Command(a.Graph, "edit", graph.WorkloadOf(a.Graph, pod.Ref)))
			return
		}
	}
}

// sayVolumeRoot is for a program that wants an empty folder.
func sayVolumeRoot(a *account, pod *index.Pod, spec *index.Value) {
	for _, mount := range spec.Each("volumeMounts") {
		if claim := volumeOf(a, pod, mount).Text("persistentVolumeClaim", "claimName"); claim != "" &&
			mount.Text("subPath") == "" {
			a.say("The root of claim %s is mounted at %s, and even a new ext4 volume holds lost+found there.", claim,
				mount.Text("mountPath"))
			a.cite(pod.Ref, mount.Get("mountPath"), "Where it is mounted")
			a.advise("If the volume holds no data yet, mount a folder of it with subPath.")
		}
	}
}

// explainNoToken finds what keeps the service account's token out of a pod. The pod's setting overrides the account's.
func explainNoToken(a *account, pod *index.Pod) {
	const field = "automountServiceAccountToken"
	spec := a.Value(pod.Ref).Get("spec")
	holder, culprit, setting := pod.Ref, graph.WorkloadOf(a.Graph, pod.Ref), spec.Get(field)
	if setting == nil {
		holder = index.RefTo("ServiceAccount", pod.Namespace, cmp.Or(spec.Text("serviceAccountName"), "default"))
		culprit, setting = holder, a.Value(holder).Get(field)
	}
	if setting.Text() != "false" {
		return
	}
	if culprit.Kind == "ServiceAccount" {
		a.Culprit = culprit
	}
	a.because("it gets no token for the API, as %s sets %s to false", Name(culprit), field)
	a.cite(holder, setting, "The %s of %s", field, holder.Short())
	a.advise("Set it to true: %s", Command(a.Graph, "edit", culprit))
}
