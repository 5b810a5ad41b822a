package layout

import (
	"path"
	"strings"
)

// hostedPrefix starts the name of the folder in which a HyperShift dump keeps a second cluster.
const hostedPrefix = "hostedcluster-"

// hostedJournal reads <role>.nodes.log, which has all units of a hosted cluster's nodes.
func hostedJournal(parts []string) (File, bool) {
	isJournal := len(parts) == 2 && strings.HasPrefix(parts[0], hostedPrefix) && strings.HasSuffix(parts[1], ".nodes.log")
	return File{Area: HostLogs, Content: Log, Unit: WholeJournal}, isJournal
}

// HostedRoot is the folder of the hosted cluster that name lies in, or "".
func HostedRoot(name string) string {
	i := strings.LastIndex("/"+name, "/"+hostedPrefix)
	if i < 0 {
		return ""
	}
	folder, _, _ := strings.Cut(name[i:], "/")
	if path.Ext(folder) == ".yaml" {
		return ""
	}
	return name[:i] + folder
}

// UnderRoot reports whether name lies in the folder root, at any depth of
// wrappers, and not in a hosted cluster within it.
func UnderRoot(name, root string) bool {
	if root == "" || strings.HasSuffix(name, "/") {
		return true
	}
	name = "/" + strings.ReplaceAll(name, "!/", "/")
	root = path.Clean("/" + strings.ReplaceAll(root+"/", "!/", "/"))
	if root != "/" {
		_, rest, found := strings.Cut(name, root+"/")
		name = "/" + rest
		if !found {
			return false
		}
	}
	return !strings.Contains(path.Dir(name), "/"+hostedPrefix)
}
