package grammar

import (
	"strings"
	"time"
)

// The steps of a MachineConfig rollout.
const (
	PoolUpdating = "Updating"
	PoolUpdated  = "Updated"
	NodeTargeted = "Targeted"
	NodeDrain    = "Drain"
	NodeReboot   = "Reboot"
	NodeDone     = "Done"
)

// A Step is one step of a pool or node towards a rendered config. A message may
// leave out the node or pool that it is about, and the config.
type Step struct {
	Step               string
	Pool, Node, Config string
	// Annotated is set where the record is only that the node's annotation was set, as it also is on a new node.
	Annotated bool
}

const desiredConfig = "machineconfiguration.openshift.io/desiredConfig"

// MayBeStep is the quick test for ParseLoggedStep.
func MayBeStep(text string) bool {
	text = strings.TrimPrefix(text, `"`) // the daemon quotes its progress lines from 4.15 on
	if len(text) < 12 {
		return false
	}
	switch text[:5] {
	case "Pool ", "node ", "initi":
		return true
	case "Setti", "Start", "Updat":
		return strings.HasPrefix(text, "Setting node ") || strings.HasPrefix(text, "Starting update from ") ||
			strings.HasPrefix(text, "Update prepared; ") || strings.HasPrefix(text, "Update completed for ")
	}
	return false
}

// ParseLoggedStep reads a line of the machine config controller or daemon.
func ParseLoggedStep(text string) (s Step, ok bool) {
	c := cursor(strings.TrimPrefix(text, `"`))
	if c.skip("Pool ") {
		s.Pool, _, _ = strings.Cut(c.word(), "[") // a zone may follow
		c.after(": ")
	}
	switch {
	case s.Pool != "" && c.skip("now targeting"):
		s.Step = PoolUpdating
	case s.Pool != "" && c.skip("All nodes are updated"):
		s.Step = PoolUpdated
	case c.skip("Setting node "):
		s.Node = c.name()
		if c.skip(" target to ") || c.skip(" to desired config ") {
			s.Step = NodeTargeted
		}
	case c.skip("node "):
		s.Node = c.name()
		switch {
		case c.skip(": changed annotation " + desiredConfig + " = "):
			s.Step, s.Annotated = NodeTargeted, true
		case c.skip(": initiating drain"):
			s.Step = NodeDrain
		case c.skip(": Completed update to "), c.skip(" has completed update to "):
			s.Step = NodeDone
		}
	case c.skip("Starting update from "):
		c.after(" to ")
		s.Step = NodeTargeted
	case c.skip("Update prepared; "):
		if c.after("drain") {
			s.Step = NodeDrain
		}
	case c.skip("initiating reboot: "):
		s.Step = NodeReboot
	case c.skip("Update completed for config "):
		s.Step = NodeDone
	}
	return withConfig(s, c)
}

// ParseEventStep reads an event of the machine config controller or daemon.
func ParseEventStep(reason, message string) (s Step, ok bool) {
	c := cursor(message)
	switch reason {
	case "AnnotationChange":
		if c.skip("Node ") {
			s.Node = c.name()
		}
		if c.skip(" now has " + desiredConfig + "=") {
			s.Step, s.Annotated = NodeTargeted, true
		}
	case "SetDesiredConfig", "SetDesiredConfigAndOSImage":
		if c.skip("Targeted node ") {
			s.Step, s.Node = NodeTargeted, c.name()
		}
	case "Drain":
		if strings.Contains(message, "update config") {
			s.Step = NodeDrain
		}
	case "Reboot":
		s.Step = NodeReboot
	case "NodeDone":
		s.Step = NodeDone
		if c.skip("Setting node ") {
			s.Node = c.name()
		}
	case "Updating":
		if c.skip("Pool ") {
			s.Step, s.Pool = PoolUpdating, c.word()
		}
	case "Completed":
		if c.skip("Pool ") {
			s.Step, s.Pool = PoolUpdated, c.word()
		}
	}
	return withConfig(s, c)
}

// StepOfCondition returns the step that a condition of a MachineConfigNode dates, or "". Unknown means under way.
func StepOfCondition(condition, status string) string {
	switch condition + "=" + status {
	case "Updated=False":
		return NodeTargeted
	case "Cordoned=True", "Drained=Unknown", "Drained=True":
		return NodeDrain
	case "RebootedNode=Unknown", "RebootedNode=True":
		return NodeReboot
	case "Updated=True":
		return NodeDone
	}
	return ""
}

// MarksDegraded recognises the line with which the daemon gives up on a config.
func MarksDegraded(text string) bool {
	return strings.HasPrefix(text, "Marking Degraded due to") || strings.HasPrefix(text, "Marking Unreconcilable due to")
}

// DrainWait returns how long the daemon says that it waited for a drain, or 0.
func DrainWait(reason string) time.Duration {
	c := cursor(reason)
	if !c.after("failed to drain node") || !c.after(" after ") {
		return 0
	}
	if hours := c.number(); c.skip(" hour") {
		return time.Duration(hours) * time.Hour
	}
	return 0
}

// withConfig ends the reading of a message. Most tell of no step, and their rest is not searched.
func withConfig(s Step, rest cursor) (Step, bool) {
	if s.Step == "" {
		return Step{}, false
	}
	s.Config = renderedConfig(string(rest))
	return s, true
}

func renderedConfig(text string) string {
	i := strings.Index(text, "rendered-")
	if i < 0 {
		return ""
	}
	c := cursor(text[i:])
	return strings.Trim(c.word(), `".`)
}
