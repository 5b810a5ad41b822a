package grammar

import "strings"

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
}

// MayBeStep is the quick test for ParseLoggedStep.
func MayBeStep(text string) bool {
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
	c := cursor(text)
	if c.skip("Pool ") {
		s.Pool = c.word()
		c.skip(": ")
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
	s.Config = renderedConfig(string(c))
	return s, s.Step != ""
}

// ParseEventStep reads an event of the machine config controller or daemon.
func ParseEventStep(reason, message string) (s Step, ok bool) {
	c := cursor(message)
	switch reason {
	case "SetDesiredConfig":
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
	s.Config = renderedConfig(string(c))
	return s, s.Step != ""
}

func renderedConfig(text string) string {
	i := strings.Index(text, "rendered-")
	if i < 0 {
		return ""
	}
	c := cursor(text[i:])
	return strings.Trim(c.word(), `".`)
}
