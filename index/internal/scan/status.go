package scan

import (
	"regexp"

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

var handTool = regexp.MustCompile(
	`(?i)^(oc|kubectl.*|mozilla|helm.*|argocd.*|kustomize.*|openapi-generator|.*terraform.*|.*ansible.*|curl|k9s)$`,
)

// IsHandTool reports whether a field manager is one through which people change a cluster.
func IsHandTool(manager string) bool { return handTool.MatchString(manager) }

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
