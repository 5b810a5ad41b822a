package synth

import "time"

// The names that outage.go still calls.
var (
	at, nameOf, setCondition, hold, unschedule = At, NameOf, SetCondition, Hold, Unschedule
)

func (c *Cluster) silence(node string, minutes float64) { c.Silence(node, minutes) }

func (c *Cluster) crash(pod Map, since time.Time, exitCode int, reason, output string) {
	c.Crash(pod, since, exitCode, reason, output)
}

func (c *Cluster) deploy(namespace, name string, started time.Time, nodes ...string) Map {
	return c.Deploy(namespace, name, started, nodes...)
}
