package layout

import (
	"regexp"
	"strings"

	"inquest/index/internal/logline"
)

// podLogFolder reads <ns>_<pod>_<uid>/<container>/<n>.log[.<date>], as the kubelet keeps them in /var/log/pods.
func podLogFolder(parts []string) (File, bool) {
	if len(parts) != 3 || strings.Count(parts[0], "_") != 2 {
		return File{}, false
	}
	instance, rotation, isLog := strings.Cut(plainName(parts[2]), ".log")
	if !isLog || instance == "" || strings.Trim(instance, "0123456789") != "" {
		return File{}, false
	}
	names := strings.Split(parts[0], "_")
	f := File{Area: PodLogs, Content: Log, Namespace: names[0], Pod: names[1], Container: parts[1]}
	if rotation != "" {
		f.Copy = Rotated
	}
	return f, true
}

// dumpBanner starts the log of each container in the <ns>/<pod>/logs.txt of kubectl cluster-info dump.
var dumpBanner = regexp.MustCompile(`^==== START logs for container (\S+) of pod ([^/\s]+)/(\S+) ====`)

// describeKubectlLog finds whose log it is where kubectl has written that into the file.
func describeKubectlLog(f *File, head string) {
	if found := dumpBanner.FindStringSubmatch(head); found != nil {
		container, namespace, pod := found[1], found[2], found[3]
		f.Area, f.Content = PodLogs, Log
		f.Namespace, f.Pod = strings.Clone(namespace), strings.Clone(pod)
		if strings.Count(head, "==== START logs") == 1 {
			f.Container = strings.Clone(container)
		}
		return
	}
	// oc logs --prefix may mix several pods in one file.
	prefix, _ := logline.CutPrefix(head)
	if prefix == "" {
		return
	}
	for line := range strings.Lines(head) {
		if other, _ := logline.CutPrefix(line); other != "" && other != prefix {
			return
		}
	}
	f.Pod, f.Container, _ = strings.Cut(strings.Clone(prefix), "/")
}
