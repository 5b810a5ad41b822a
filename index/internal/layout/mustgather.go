package layout

import (
	"path"
	"slices"
	"strings"
)

// mustGather reads the folders of a must-gather that oc adm inspect and the log collectors write.
func mustGather(parts []string) (File, bool) {
	base, rest := parts[len(parts)-1], parts[1:]
	switch parts[0] {
	case "cluster-scoped-resources":
		return resources("", rest), true
	case "namespaces":
		return namespaced(rest)
	case "host_service_logs":
		return File{Layout: MustGather, Area: HostLogs, Unit: UnitNamed(logName(base))}, true
	case "audit_logs":
		return File{Area: AuditLogs}, true
	case "etcd_info":
		return File{Area: ToolOutput}, true
	case "machine_config_termination_logs": // <node>/, then a pod's folder as the daemon saved it before going down
		if len(rest) > 1 {
			f, ok := podLogFolder(rest[1:])
			f.Node, f.Previous = rest[0], true
			return f, ok
		}
	case "machine_config_ondisk":
		return File{Area: ToolOutput, Content: Other}, true
	case "network_logs":
		if !strings.Contains(base, ".log") {
			return File{Area: ToolOutput, Content: Other, Closed: true}, true
		}
		return File{}, true
	}
	return File{}, false
}

// mustGatherTools reads the folders of a must-gather whose names are common words.
func mustGatherTools(parts []string) (File, bool) {
	base := parts[len(parts)-1]
	switch parts[0] {
	case "static-pods": // static-pods/<component>/<node>-<startup or termination>.log
		component, name := parts[len(parts)-2], logName(base)
		cut := max(strings.LastIndexByte(name, '-'), 0)
		return File{
			Area:      HostLogs,
			Namespace: "openshift-" + component,
			Pod:       component + "-" + name[:cut],
			Container: strings.TrimPrefix(name[cut:], "-"),
		}, true
	case "monitoring":
		if name := plainName(base); !strings.Contains(name, "alert") && !strings.Contains(name, "rules") {
			return File{Area: ToolOutput}, true
		}
		return File{}, true
	case "nodes":
		return nodeFolder(parts[1:]), true
	}
	return File{}, false
}

// nodeFolder reads what a probe pod collected on each node.
func nodeFolder(parts []string) File {
	switch {
	case len(parts) == 1 && parts[0] == "debug": // the gather's own pod
		return File{Area: ToolOutput, Content: Other}
	case len(parts) == 2 && parts[1] == "dmesg":
		return File{Area: HostLogs, Content: Log, Node: parts[0], Unit: "kernel"}
	}
	return File{Area: ToolOutput}
}

// mustGatherSnapshots claims all of insights-data, which is never the present state, even where it was unpacked.
func mustGatherSnapshots(parts []string) (File, bool) {
	return File{Area: ToolOutput, Content: Other, Closed: true}, parts[0] == "insights-data"
}

// mustGatherStray reads what was put into a namespace's folder by hand, or by another gather image.
func mustGatherStray(parts []string) (File, bool) {
	if parts[0] != "namespaces" || len(parts) < 3 {
		return File{}, false
	}
	return File{Namespace: parts[1]}, true
}

// namespaced reads the part of a path after namespaces/. It refuses what cannot lie there.
func namespaced(parts []string) (File, bool) {
	if len(parts) < 2 {
		return File{}, false
	}
	namespace, rest := parts[0], parts[1:]
	switch {
	case len(rest) == 1:
		if !isDocumentName(rest[0]) || Stem(rest[0]) != Stem(namespace) {
			return File{}, false
		}
		return File{Area: Resources, Content: Objects, Namespace: namespace, Plural: "namespaces"}, true
	case rest[0] == "pods":
		return podFolder(namespace, rest[1:]), true
	case isGroup(rest[0]):
		return resources(namespace, rest), true
	}
	return File{}, false
}

// podFolder reads <pod>/<pod>.yaml and <pod>/<container>/<container>/logs/….
func podFolder(namespace string, parts []string) File {
	base := parts[len(parts)-1]
	f := File{Layout: MustGather, Area: Resources, Namespace: namespace, Plural: "pods"}
	if len(parts) > 1 {
		f.Pod = parts[0]
	}
	switch {
	case len(parts) > 2 && base != "" && !strings.Contains(base, ".log"): // tables and settings lie beside the logs
		f.Area, f.Content = PodLogs, Other
	case len(parts) > 2:
		f.Area, f.Content, f.Container = PodLogs, Log, parts[1]
		if slices.Contains(parts[2:len(parts)-1], "rotated") {
			f.Copy = Rotated
		}
	case isDocumentName(base):
		f.Content = Objects
	}
	return f
}

// resources reads <group>/<plural>.yaml and <group>/<plural>/<name>.yaml.
func resources(namespace string, parts []string) File {
	f := File{Layout: MustGather, Area: Resources, Namespace: namespace}
	if len(parts) > 1 {
		f.Group, f.Plural = parts[0], Stem(parts[1])
		if f.Group == "core" {
			f.Group = ""
		}
	}
	switch {
	case f.Plural == "pods" && len(parts) > 3 && parts[2] == "logs": // as HyperShift dumps them
		f.Area, f.Content = PodLogs, Log
	case isDocumentName(parts[len(parts)-1]):
		f.Content, f.WholeList = Objects, len(parts) == 2
		if len(parts) == 3 {
			f.Object = strings.TrimSuffix(parts[2], path.Ext(parts[2]))
		}
	}
	return f
}

// isGroup tells an API group from the folder of a gather, such as must-gather.local.123.
func isGroup(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 {
		return slices.Contains([]string{"core", "apps", "batch", "policy", "autoscaling", "extensions"}, name)
	}
	domain := name[dot+1:]
	return domain != "local" && strings.Trim(domain, "abcdefghijklmnopqrstuvwxyz") == ""
}

// describeAuditLog reads <server>/<node>-audit[-<time>].log.
func describeAuditLog(f *File, name string) {
	f.Server = path.Base(path.Dir(name))
	if host, _, named := strings.Cut(f.Name, "-audit"); named && f.Area == AuditLogs {
		f.Node = host
	}
}

// IsVersionFile recognises the file in which must-gather states its own version. It may be empty.
func IsVersionFile(name string) bool {
	return path.Base(name) == "version" && Locate(name).Layout == ""
}

// listedAsFolder are the kinds that must-gather asks for whole, and writes as a file for each object.
// Of other kinds in that form, it has only the objects that an operator names.
var listedAsFolder = strings.Fields(`
	nodes clusteroperators machineconfigs machineconfigpools machineconfignodes kubeletconfigs containerruntimeconfigs
	persistentvolumes storageclasses volumeattachments csinodes csidrivers certificatesigningrequests
	validatingwebhookconfigurations mutatingwebhookconfigurations securitycontextconstraints
	imagecontentsourcepolicies imagedigestmirrorsets imagetagmirrorsets ingresscontrollers
	machines machinesets machinehealthchecks clusterserviceversions subscriptions installplans catalogsources operatorgroups`)

// IsListedAsFolder reports whether a must-gather's folder of a kind has every object of it.
func IsListedAsFolder(plural string) bool { return slices.Contains(listedAsFolder, plural) }

// ListedWith returns the kind whose folder shows that a must-gather asked for another, which has no folder if it has no objects.
func ListedWith(plural string) string {
	if plural == "kubeletconfigs" || plural == "containerruntimeconfigs" {
		return "machineconfigpools"
	}
	return ""
}
