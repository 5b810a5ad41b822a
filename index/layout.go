package index

import (
	"path"
	"slices"
	"strings"

	"inquest/archive"
)

// A Selection narrows what Open reads. Paths in the must-gather layout that
// cannot hold what is selected are passed over; other files are read as usual.
type Selection struct {
	// Kinds are the kinds of object to read, as Index.Kind accepts them.
	Kinds []string
	// Namespace, if set, limits objects and logs to one namespace.
	Namespace string
	// Logs selects logs, but no log entries are made. Pod, if set, limits them to one pod.
	Logs bool
	Pod  string
	// Audit selects audit logs.
	Audit bool
	// Sieve, if set, sees each block of a log. Only blocks that it accepts can be read later.
	Sieve func(text string) bool
}

// A hint is what a path in the must-gather layout says of a file or folder.
type hint struct {
	inLayout       bool
	namespaced     bool // it lies under namespaces/
	namespace      string
	plural         string
	pod, container string
	log            bool
}

func hintOf(name string) (h hint) {
	parts := strings.Split(name, "/")
	for i, part := range parts[:len(parts)-1] {
		switch rest := parts[i+1:]; part {
		case "cluster-scoped-resources":
			h.inLayout = true
			if len(rest) > 1 {
				h.plural = stem(rest[1])
			}
			return h
		case "namespaces":
			return namespacedHint(rest)
		}
	}
	return h
}

// namespacedHint reads the part of a path after namespaces/.
func namespacedHint(parts []string) hint {
	h := hint{inLayout: true, namespaced: true}
	if len(parts) < 2 {
		return h
	}
	h.namespace, parts = parts[0], parts[1:]
	switch {
	case len(parts) == 1:
		if stem(parts[0]) == h.namespace || strings.TrimSuffix(parts[0], ".yaml") == h.namespace {
			h.plural = "namespaces"
		}
	case parts[0] == "pods":
		h.plural = "pods"
		if len(parts) > 2 {
			h.pod = parts[1]
		}
		if len(parts) > 3 {
			h.container, h.log = parts[2], true
		}
	default:
		h.plural = stem(parts[1])
		h.log = h.plural == "pods" && len(parts) > 3 && parts[2] == "logs"
	}
	return h
}

// stem is a file name up to its first dot.
func stem(name string) string {
	name, _, _ = strings.Cut(name, ".")
	return name
}

func inFolder(name string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		return strings.HasPrefix(name, folder+"/") || strings.Contains(name, "/"+folder+"/")
	})
}

func isVersionFile(f *archive.File) bool { return path.Base(f.Path) == "version" }

// isClosed picks the archives in a must-gather that hold no cluster state, or stale copies of it.
func isClosed(name string) bool {
	return path.Base(name) == "sysinfo.tgz" || inFolder(name, "insights-data") ||
		inFolder(name, "network_logs") && !strings.Contains(path.Base(name), ".log")
}

func (l *loader) wants(archive int, name string) bool {
	if archive == 0 && !underRoot(name, l.opts.Root) {
		return false
	}
	if l.opts.Only == nil || l.opts.Only.wants(name) {
		return true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.skipped = true
	return false
}

const hostedPrefix = "hostedcluster-"

// underRoot reports whether name lies in the folder root, at any depth of
// wrappers, and not in a hosted cluster within it.
func underRoot(name, root string) bool {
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

func (s *Selection) wants(name string) bool {
	h := hintOf(name)
	switch {
	case inFolder(name, "audit_logs"):
		return s.Audit
	case inFolder(name, "host_service_logs", "static-pods"):
		return s.Logs
	case !h.inLayout:
		return path.Base(name) != "event-filter.html"
	case s.Namespace != "" && h.namespace != "" && h.namespace != s.Namespace && h.plural != "namespaces" && h.plural != "",
		s.Pod != "" && h.pod != "" && h.pod != s.Pod:
		return false
	case h.log:
		return s.Logs
	case h.plural == "clusterversions", s.Logs && (h.plural == "pods" || h.plural == "nodes" || h.plural == ""):
		return true
	case h.plural == "" && (!h.namespaced || !strings.HasSuffix(name, "/")):
		return true
	}
	return slices.ContainsFunc(s.Kinds, func(kind string) bool {
		k := knownKind(kind)
		if k == nil { // only its definition says what it is
			return true
		}
		return h.plural == k.Plural || h.plural == "" && (k.Namespaced || k.Name == "Namespace") ||
			h.plural == "customresourcedefinitions" && strings.Contains(name, "/"+k.FullName()+".yaml") ||
			h.plural == "customresourcedefinitions" && strings.HasSuffix(name, "definitions/")
	})
}
