package layout

import (
	"path"
	"strings"

	"inquest/index/internal/kinds"
)

// insightsSettings gives the kinds of config/<name>.json, all of the group config.openshift.io.
var insightsSettings = map[string]string{
	"version": "ClusterVersion", "infrastructure": "Infrastructure", "apiserver": "APIServer", "proxy": "Proxy",
	"authentication": "Authentication", "featuregate": "FeatureGate", "image": "Image", "ingress": "Ingress",
	"network": "Network", "oauth": "OAuth",
}

// insightsFolders gives the kinds of the folders under config/ that are not named after a well-known one.
var insightsFolders = map[string]kinds.Kind{
	"schedulers":                {Group: "config.openshift.io", Name: "Scheduler"},
	"hostsubnet":                {Group: "network.openshift.io", Name: "HostSubnet"},
	"netnamespaces":             {Group: "network.openshift.io", Name: "NetNamespace"},
	"securitycontextconstraint": {Group: "security.openshift.io", Name: "SecurityContextConstraints"},
	"pdbs":                      {Group: "policy", Name: "PodDisruptionBudget"},
}

// insights reads the archives of the Insights operator, whose objects mostly state no kind.
// Its folders have common names, so it claims only the paths that fit.
func insights(parts []string) (File, bool) {
	isJSON := strings.HasSuffix(parts[len(parts)-1], ".json")
	switch {
	case parts[0] == "config":
		return insightsConfig(parts[1:], isJSON)
	case parts[0] == "events" && len(parts) == 2 && isJSON: // any loose folder may have this name
		return File{Content: Objects, Kind: "Event", Namespace: strings.TrimSuffix(parts[1], ".json")}, true
	case parts[0] == "machinesets" && len(parts) == 3 && isJSON:
		return insightsObject(*kinds.Known["MachineSet"]), true
	case parts[0] == "insights-operator" && len(parts) == 2 && parts[1] == "gathers.json":
		return File{Layout: Insights, Content: Other}, true
	}
	return File{}, false
}

func insightsConfig(parts []string, isJSON bool) (File, bool) {
	base := parts[len(parts)-1]
	switch {
	case len(parts) == 1 && isJSON && insightsSettings[Stem(base)] != "":
		return insightsObject(kinds.Kind{Group: "config.openshift.io", Name: insightsSettings[Stem(base)]}), true
	case len(parts) == 1 && (base == "metrics" || base == "id"):
		return File{Layout: Insights, Content: Other}, true
	case len(parts) == 1:
		return File{}, false
	case len(parts) == 3 && parts[0] == "node" && parts[1] == "logs":
		return File{
			Layout: Insights, Area: HostLogs, Content: Log,
			Node: strings.TrimSuffix(base, ".log"), Unit: "kubelet", Copy: Excerpt,
		}, true
	case len(parts) == 5 && parts[0] == "pod" && parts[2] == "logs": // pod/<ns>/logs/<pod>/<container>_<instance>.log
		container, instance, _ := strings.Cut(strings.TrimSuffix(base, ".log"), "_")
		return File{
			Layout: Insights, Area: PodLogs, Content: Log, Namespace: parts[1], Pod: parts[3], Container: container,
			Previous: instance == "previous", Copy: Excerpt,
		}, true
	case len(parts) == 4 && (parts[0] == "configmaps" || parts[0] == "secrets"): // the value of one key
		return File{Layout: Insights, Content: Other}, true
	case !isJSON:
		return File{}, false
	case parts[0] == "clusteroperator" && len(parts) > 2: // an operator's settings, with a name but no metadata
		return File{Layout: Insights, Content: Objects}, true
	case parts[0] == "storage" && len(parts) > 2:
		parts = parts[1:]
	}
	if k, ok := insightsFolders[parts[0]]; ok {
		return insightsObject(k), true
	}
	if k := kinds.Find(parts[0]); k != nil {
		return insightsObject(*k), true
	}
	return File{}, false
}

func insightsObject(k kinds.Kind) File {
	return File{Layout: Insights, Content: Objects, Group: k.Group, Kind: k.Name}
}

// insightsOnCondition reads conditional/namespaces/<ns>/pods/<pod>/containers/<container>/logs[-previous]/….
func insightsOnCondition(parts []string) (File, bool) {
	if len(parts) != 8 || parts[0] != "namespaces" || parts[2] != "pods" ||
		parts[4] != "containers" || !strings.HasPrefix(parts[6], "logs") {
		return File{}, false
	}
	return File{
		Layout: Insights, Area: PodLogs, Content: Log, Namespace: parts[1], Pod: parts[3], Container: parts[5],
		Previous: parts[6] == "logs-previous", Copy: Excerpt,
	}, true
}

// IsSnapshot recognises an Insights archive that a must-gather holds.
func IsSnapshot(name string) bool {
	return strings.HasSuffix(name, ".tar.gz") && strings.Contains("/"+name, "/insights-data/") && Locate(name).Closed
}

// HoldsHistory reports whether a file of an Insights archive says what happened, and when.
func HoldsHistory(name string) bool {
	f := Locate(name)
	switch f.Kind {
	case "ClusterVersion", "ClusterOperator", "MachineConfigPool", "Node", "Pod", "Event":
		return true
	}
	return f.Content == Log || path.Base(name) == "alerts.json"
}
