package layout

import (
	"path"
	"strings"
)

// gatherExtra reads what OpenShift CI collects after a job. Its Lists lie in its root, and are read as loose files.
func gatherExtra(parts []string) (File, bool) {
	base := parts[len(parts)-1]
	switch {
	case parts[0] == "oc_cmds":
		return File{Layout: GatherExtra, Area: ToolOutput, Content: Other}, true
	case parts[0] == "pods" && len(parts) == 2:
		return gatherExtraPod(base)
	case parts[0] == "nodes" && len(parts) == 3 && strings.HasPrefix(base, "journal"):
		return File{Layout: GatherExtra, Area: HostLogs, Content: Log, Node: parts[1], Unit: WholeJournal}, true
	case parts[0] == "nodes" && len(parts) == 3 && base == "heap":
		return File{Layout: GatherExtra, Area: ToolOutput, Content: Other}, true
	}
	return File{}, false
}

// gatherExtraPod reads <ns>_<pod>_<container>[_previous].log. No name in Kubernetes has an underscore.
func gatherExtraPod(base string) (File, bool) {
	name, isLog := strings.CutSuffix(plainName(base), ".log")
	name, previous := strings.CutSuffix(name, "_previous")
	names := strings.Split(name, "_")
	if !isLog || len(names) != 3 {
		return File{}, false
	}
	return File{
		Layout: GatherExtra, Area: PodLogs, Content: Log,
		Namespace: names[0], Pod: names[1], Container: names[2], Previous: previous,
	}, true
}

// gatherExtraTools reads the folder of Prometheus's data, profiles and scraped metrics.
func gatherExtraTools(parts []string) (File, bool) {
	if parts[0] != "metrics" {
		return File{}, false
	}
	if base := parts[len(parts)-1]; strings.Contains(base, ".tar") {
		return File{Area: ToolOutput, Content: Other, Closed: true}, true
	}
	return File{Area: ToolOutput}, true
}

// ListedKind returns the name of the kind that the file holds every object of, where
// it is <plural>.json in the root of gather-extra or the resources of a log bundle.
func ListedKind(name, layoutName, root string) (plural string, ok bool) {
	if layoutName == LogBundle {
		root = path.Join(root, "resources")
	}
	if layoutName != LogBundle && layoutName != GatherExtra || path.Dir(name) != root {
		return "", false
	}
	return strings.CutSuffix(plainName(path.Base(name)), ".json")
}
