package scan

import (
	"slices"
	"strings"

	"inquest/index/internal/logline"
	"inquest/index/internal/status"
	"inquest/index/internal/yamlscan"
)

// statusFields are read of every object but events and pods, which are many and have a reading of their own.
const statusFields = " metadata.managedFields.manager metadata.managedFields.time " + status.Paths + " "

// A Status is what an object of any kind says of its troubles, and of who wrote it.
type Status struct {
	Troubles []Trouble
	// ByHand is set where a person's tool, and not a controller, is among its managers.
	ByHand bool
	// Copy is set on the copies that OLM makes of a ClusterServiceVersion.
	Copy bool
}

// A Trouble is a failing condition, phase or error field.
type Trouble struct {
	Condition
	Waiting bool
}

// IsHandTool reports whether a field manager is one through which people change a cluster.
func IsHandTool(manager string) bool {
	manager = strings.ToLower(manager)
	switch manager {
	case "oc", "mozilla", "openapi-generator", "curl", "k9s":
		return true
	}
	isStart := func(start string) bool { return strings.HasPrefix(manager, start) }
	return slices.ContainsFunc([]string{"kubectl", "helm", "argocd", "kustomize"}, isStart) ||
		strings.Contains(manager, "terraform") || strings.Contains(manager, "ansible")
}

// readStatus returns nil for an object that has nothing to tell.
func readStatus(r *fileReader, v *yamlscan.Node) *Status {
	s := Status{Copy: v.Text("status", "reason") == "Copied"}
	for _, t := range status.Read(v) {
		s.Troubles = append(s.Troubles, Trouble{
			Condition: Condition{
				Type: r.keep(t.Condition), Status: r.keep(t.Status), Reason: r.keep(t.Reason), Message: r.keep(t.Message),
				Since: logline.ParseTime(t.Since), Line: t.Line,
			},
			Waiting: t.Waiting,
		})
	}
	for _, manager := range v.Each("metadata", "managedFields") {
		s.ByHand = s.ByHand || IsHandTool(manager.Text("manager"))
	}
	if len(s.Troubles) == 0 && !s.ByHand && !s.Copy {
		return nil
	}
	return &s
}
