package scan

import (
	"slices"
	"strings"

	"inquest/index/internal/kinds"
	"inquest/index/internal/layout"
	"inquest/internal/base/scanplan"
)

// A Selection narrows what is read.
type Selection scanplan.Selection

func (s *Selection) wantsContent(f layout.File) bool {
	switch f.Content {
	case layout.Log:
		return s.Logs || f.Form != layout.API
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
		if k == nil { // only its definition says what it is
			if name == "*" || !holdsBuiltInKind(f) {
				return true
			}
			continue
		}
		if f.Plural == k.Plural || f.Plural == layout.ListedWith(k.Plural) {
			return true
		}
		if f.Plural == "customresourcedefinitions" && (f.Object == "" || f.Object == k.FullName()) {
			return true
		}
	}
	return false
}

// holdsBuiltInKind reports whether f is the place of a well-known kind to which no definition can give another name.
func holdsBuiltInKind(f layout.File) bool {
	k := kinds.Find(f.Plural)
	return k != nil && k.Group == f.Group && !strings.Contains(k.Group, ".")
}

// Narrow drops the events that EventsAbout leaves out. A file's first stays, to show that events were collected. s may be nil.
func (s *Selection) Narrow(objects []Object) []Object {
	if s == nil || len(s.EventsAbout) == 0 || len(objects) == 0 {
		return objects
	}
	others := slices.DeleteFunc(objects[1:], func(o Object) bool {
		return o.Event != nil && !slices.ContainsFunc(s.EventsAbout, func(start string) bool {
			return strings.HasPrefix(o.Event.Object.Name, start)
		})
	})
	return objects[:1+len(others)]
}
