package layout

import (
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

// describePrefixedLog finds whose log it is where oc logs --prefix has named one container on every line.
func describePrefixedLog(f *File, head string) {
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
