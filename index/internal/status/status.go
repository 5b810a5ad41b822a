// Package status reads what is amiss with an object of any kind, from the conventions
// that Kubernetes objects share: conditions, a phase, error fields and finalizers.
package status

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index/internal/yamlscan"
	"inquest/internal/base/match"
)

// Paths are the fields that Read looks at.
const Paths = `metadata.deletionTimestamp metadata.finalizers
	spec.suspend spec.paused spec.running spec.runStrategy spec.managementState
	status.conditions status.phase status.state status.reason status.message status.lastTransitionTime
	status.error status.errorMessage status.failureMessage status.lastError status.attachError status.detachError
	status.connectionState status.ingress status.zones status.tags.conditions status.health`

// A Trouble is one thing that an object's status says is not as it should be.
type Trouble struct {
	// Condition and Status are a condition's. They are "" for a phase or an error field.
	Condition, Status string
	Reason, Message   string
	Since             string // as the object states it, or ""
	Line              int
	// Waiting is set where the object is only not there yet.
	Waiting bool
}

// Deleting is the Reason of a deletion that has not finished.
const Deleting = "Deleting"

// Read returns the troubles of an object. One that was switched off on purpose has none.
func Read(object *yamlscan.Node) []Trouble {
	status := object.Get("status")
	if switchedOff(object.Get("spec")) || status.Text("reason") == "Copied" {
		return nil
	}
	troubles := readConditions(status.Each("conditions"))
	for _, part := range slices.Concat(status.Each("ingress"), status.Each("zones"), status.Each("tags")) {
		troubles = append(troubles, readConditions(part.Each("conditions"))...)
	}
	troubles = append(troubles, readErrors(status)...)
	troubles = append(troubles, readPhase(status)...)
	if deleted := object.Get("metadata", "deletionTimestamp"); deleted.Text() != "" {
		var finalizers []string
		for _, finalizer := range object.Each("metadata", "finalizers") {
			finalizers = append(finalizers, finalizer.Text())
		}
		trouble := Trouble{Reason: Deleting, Since: deleted.Text(), Line: deleted.Line(), Waiting: true}
		if len(finalizers) > 0 {
			trouble.Message = "held by the finalizer " + strings.Join(finalizers, ", ")
		}
		troubles = append(troubles, trouble)
	}
	return troubles
}

func switchedOff(spec *yamlscan.Node) bool {
	return spec.Bool("suspend") || spec.Bool("paused") || spec.Text("running") == "false" ||
		spec.Text("runStrategy") == "Halted" || spec.Text("managementState") == "Removed"
}

var (
	failedPhase  = match.MustCompile(`(?i)fail|error|^(lost|degraded|invalid|unavailable|unhealthy|broken|rejected)$`)
	waitingPhase = match.MustCompile(`(?i)^(new|pending|installing|provisioning|progressing|creating|not ?ready|connecting)$`)
)

func readPhase(status *yamlscan.Node) (troubles []Trouble) {
	places := []*yamlscan.Node{
		status.Get("phase"), status.Get("state"), status.Get("health", "status"), status.Get("connectionState",
			"lastObservedState"),
	}
	for _, phase := range places {
		if phase.Text() == "" {
			continue
		}
		failed := failedPhase.MatchString(phase.Text())
		if !failed && !waitingPhase.MatchString(phase.Text()) {
			continue
		}
		trouble := Trouble{Reason: phase.Text(), Since: status.Text("lastTransitionTime"), Line: phase.Line(), Waiting: !failed}
		if message := cmp.Or(status.Get("message"), status.Get("reason")); message.Text() != "" {
			trouble.Message, trouble.Line = message.Text(), message.Line()
		}
		troubles = append(troubles, trouble)
	}
	return troubles
}

func readErrors(status *yamlscan.Node) (troubles []Trouble) {
	for _, name := range []string{"error", "errorMessage", "failureMessage", "lastError", "attachError", "detachError"} {
		field := status.Get(name)
		message := cmp.Or(field.Text(), field.Text("message"))
		if message != "" && message != "false" {
			troubles = append(troubles, Trouble{Reason: "Error", Message: message, Since: field.Text("time"), Line: field.Line()})
		}
	}
	return troubles
}
