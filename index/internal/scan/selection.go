package scan

import (
	"inquest/index/internal/kinds"
	"inquest/index/internal/layout"
)

// A Selection narrows what is read. Its fields are those of index.Selection.
type Selection struct {
	Kinds     []string
	Namespace string
	Logs      bool
	Pod       string
	Audit     bool
	Sieve     func(text string) bool
}

func (s *Selection) wantsContent(content layout.Content) bool {
	switch content {
	case layout.Log:
		return s.Logs
	case layout.AuditLog:
		return s.Audit
	}
	return true
}

// wantsPath refuses the files and folders whose place shows that they hold nothing that is selected.
func (s *Selection) wantsPath(name string) bool {
	f := layout.Locate(name)
	switch f.Area {
	case layout.AuditLogs:
		return s.Audit
	case layout.HostLogs:
		return s.Logs
	case layout.PodLogs:
		return s.Logs && s.inScope(f)
	case layout.Resources:
		return s.inScope(f) && s.wantsObjects(f)
	}
	return !f.Redundant
}

func (s *Selection) inScope(f layout.File) bool {
	if s.Namespace != "" && f.Namespace != "" && f.Namespace != s.Namespace && f.Plural != "namespaces" {
		return false
	}
	return s.Pod == "" || f.Pod == "" || f.Pod == s.Pod
}

func (s *Selection) wantsObjects(f layout.File) bool {
	switch {
	case f.Plural == "", f.Plural == "clusterversions":
		return true
	case s.Logs && (f.Plural == "pods" || f.Plural == "nodes"):
		return true
	}
	for _, name := range s.Kinds {
		k := kinds.Find(name)
		if k == nil || f.Plural == k.Plural { // of an unknown kind, only its definition says what it is
			return true
		}
		if f.Plural == "customresourcedefinitions" && (f.Object == "" || f.Object == k.FullName()) {
			return true
		}
	}
	return false
}
