package layout

import "strings"

// logBundle reads what the installer gathers from the hosts of a failed install.
func logBundle(parts []string) (File, bool) {
	switch {
	case parts[0] == "rendered-assets": // manifests, which are not the cluster's state
		return File{Layout: LogBundle, Area: ToolOutput, Content: Other}, true
	case parts[0] == "bootstrap":
		return bundledHost("bootstrap", parts[1:])
	case parts[0] == "control-plane" && len(parts) > 2:
		return bundledHost(parts[1], parts[2:])
	}
	return File{}, false
}

func bundledHost(host string, parts []string) (File, bool) {
	f := File{Layout: LogBundle, Area: ToolOutput, Content: Other, Host: host}
	base := parts[len(parts)-1]
	isLog := strings.HasSuffix(plainName(base), ".log")
	switch parts[0] {
	case "journals", "unit-status", "journal.log", "journal.log.gz":
		if isLog {
			f.Area, f.Content, f.Unit = HostLogs, Log, UnitNamed(logName(base))
		}
		if parts[0] == "unit-status" {
			f.Copy = Excerpt
		}
	case "containers", "pods":
		if isLog {
			f.Content, f.Namespace, f.Container = Log, host, withoutContainerID(logName(base))
		}
	case "services", "failed-units.txt", "network", "rpm-ostree":
	default:
		return File{}, false
	}
	return f, true
}

// withoutContainerID turns <name>-<id> into the name.
func withoutContainerID(name string) string {
	cut := strings.LastIndexByte(name, '-')
	if cut <= 0 || strings.Trim(name[cut+1:], "0123456789abcdef") != "" {
		return name
	}
	return name[:cut]
}
