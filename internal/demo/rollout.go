package demo

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"
)

func (c *Cluster) poolNodes(pool string) []string {
	if pool == c.MasterPool {
		return c.Masters
	}
	return c.Workers
}

func (c *Cluster) updatePools(minutes float64) {
	controller := c.hash(40)
	for _, pool := range []string{c.MasterPool, c.WorkerPool} {
		config := c.Render(pool, controller, minutes)
		for i, node := range c.poolNodes(pool) {
			c.UpdateNode(node, config, minutes-1-9*float64(i))
		}
		c.finishPool(pool, config, minutes-29)
	}
}

// MachineConfig adds or rewrites a MachineConfig. controller is "" for a hand-made one.
func (c *Cluster) MachineConfig(name, pool, controller, content string) Map {
	mc := c.Object("MachineConfig", "", name)
	At(mc, "metadata labels")[mcoPrefix+"role"] = pool
	if controller != "" {
		At(mc, "metadata annotations")[mcoPrefix+"generated-by-controller-version"] = controller
	}
	mc["spec"] = Map{"config": Map{"ignition": Map{"version": "3.2.0"}, "storage": Map{"files": List{
		Map{"path": "/etc/kubernetes/kubelet.conf", "contents": Map{"source": "data:," + url.PathEscape(content)}},
	}}}}
	return mc
}

// Render has a controller rewrite a pool's fragments, and target the pool with a new config. "" keeps the controller.
func (c *Cluster) Render(pool, controller string, minutes float64) (config string) {
	object := c.Object("MachineConfigPool", "", pool)
	if controller == "" {
		controller = text(c.Object("MachineConfig", "", "00-"+pool), "metadata annotations",
			mcoPrefix+"generated-by-controller-version")
	}
	sources := ListAt(object, "spec configuration", "source")
	if sources == nil {
		sources = List{Map{"name": "00-" + pool}, Map{"name": "01-" + pool + "-kubelet"}}
	}
	content := fmt.Sprintf("kind: KubeletConfiguration\nmaxPods: 250\n# release %s\n", c.Version)
	for _, source := range sources {
		c.MachineConfig(source.(Map)["name"].(string), pool, controller, content)
	}
	config = "rendered-" + pool + "-" + c.hash(32)
	At(c.MachineConfig(config, pool, controller, content), "metadata")["creationTimestamp"] = c.Ago(minutes)
	At(object, "spec")["configuration"] = Map{"name": config, "source": sources}
	At(object, "status")["updatedMachineCount"] = 0
	SetCondition(object, "Updated", "False", c.Ago(minutes), "", "")
	SetCondition(object, "Updating", "True", c.Ago(minutes), "", "All nodes are updating to "+config)
	c.Log(c.Controller(), "I", c.Ago(minutes), "Pool "+pool+": now targeting: "+config)
	return config
}

// Annotate sets one of the machine config operator's annotations on a node.
func (c *Cluster) Annotate(node, name, value string) {
	At(c.Object("Node", "", node), "metadata annotations")[mcoPrefix+name] = value
}

// The minor releases at which the machine config operator's messages changed.
const (
	controllerDrains      = 11 // before it, each daemon drains its own node
	errorsAreQuoted       = 15
	targetsAreAnnotations = 16
	progressIsQuoted      = 17
	hasConfigNodes        = 19
)

// logProgress adds one of the lines in which a daemon reports its steps.
func (c *Cluster) logProgress(node string, minutes float64, line string) {
	if c.minor() >= progressIsQuoted {
		line = strconv.Quote(line)
	}
	c.Log(c.Daemon(node), "I", c.Ago(minutes), line)
}

// drainer returns the pod that evicts a node's pods.
func (c *Cluster) drainer(node string) Map {
	if c.minor() < controllerDrains {
		return c.Daemon(node)
	}
	return c.Controller()
}

func (c *Cluster) poolOf(node string) string {
	if slices.Contains(c.Masters, node) {
		return c.MasterPool
	}
	return c.WorkerPool
}

// setSteps sets conditions of a node's MachineConfigNode, where the release has those.
func (c *Cluster) setSteps(node, status string, minutes float64, steps ...string) {
	if c.minor() < hasConfigNodes {
		return
	}
	object := c.Object("MachineConfigNode", "", node)
	At(object, "spec pool")["name"] = c.poolOf(node)
	At(object, "spec configVersion")["desired"] = text(c.Object("Node", "", node), "metadata annotations",
		mcoPrefix+"desiredConfig")
	for _, step := range steps {
		SetCondition(object, step, status, c.Ago(minutes), step, "")
	}
}

// StartNode targets a node with a config, and begins to drain it.
func (c *Cluster) StartNode(node, config string, minutes float64) {
	c.Annotate(node, "desiredConfig", config)
	c.Annotate(node, "state", "Working")
	At(c.Object("Node", "", node), "spec")["unschedulable"] = true
	if c.minor() >= targetsAreAnnotations {
		c.Log(c.Controller(), "I", c.Ago(minutes+0.05),
			fmt.Sprintf("Pool %s[zone=a]: node %s: changed annotation %sdesiredConfig = %s", c.poolOf(node), node, mcoPrefix,
				config))
	}
	c.logProgress(node, minutes, "Starting update from the current config to "+config+": changes found")
	if c.minor() < controllerDrains {
		c.logProgress(node, minutes-0.2, "Update prepared; beginning drain")
		return
	}
	c.Annotate(node, "desiredDrain", "drain-"+config)
	c.Log(c.Controller(), "I", c.Ago(minutes-0.2), "node "+node+": initiating drain")
	c.setSteps(node, "False", minutes, "Updated")
	c.setSteps(node, "True", minutes, "UpdatePrepared")
	c.setSteps(node, "True", minutes-0.2, "Cordoned")
	c.setSteps(node, "Unknown", minutes-0.2, "Drained")
}

func (c *Cluster) rebootNode(node, config string, minutes float64) {
	if c.minor() >= controllerDrains {
		c.Annotate(node, "lastAppliedDrain", "drain-"+config)
	}
	c.Emit(Event{
		About: c.Object("Node", "", node), Sender: c.Daemon(node), At: c.Ago(minutes),
		Reason: "Reboot", Message: "Node will reboot into config " + config,
	})
	c.setSteps(node, "True", minutes+0.5, "Drained", "AppliedFilesAndOS")
	c.setSteps(node, "Unknown", minutes, "RebootedNode")
}

// UpdateNode takes a node through a whole update, which lasts 8 minutes.
func (c *Cluster) UpdateNode(node, config string, minutes float64) {
	object := c.Object("Node", "", node)
	c.StartNode(node, config, minutes)
	c.rebootNode(node, config, minutes-3)
	becomes := func(status string, when time.Time) {
		c.Emit(Event{About: object, Reason: status, Message: "Node " + node + " status is now: " + status, At: when, Host: node})
	}
	becomes("NodeNotReady", c.Ago(minutes-4))
	becomes("NodeReady", c.Ago(minutes-7))
	c.Emit(Event{
		About: object, Sender: c.Daemon(node), At: c.Ago(minutes - 8),
		Reason: "NodeDone", Message: "Setting node " + node + ", currentConfig " + config + " to Done",
	})
	SetCondition(object, "Ready", "True", c.Ago(minutes-7), "KubeletReady", "kubelet is posting ready status")
	delete(At(object, "spec"), "unschedulable")
	if c.minor() >= controllerDrains {
		c.Annotate(node, "desiredDrain", "uncordon-"+config)
		c.Annotate(node, "lastAppliedDrain", "uncordon-"+config)
	}
	c.Annotate(node, "currentConfig", config)
	c.Annotate(node, "state", "Done")
	// A finished update resets its steps.
	c.setSteps(node, "False", minutes-8, "UpdatePrepared", "Cordoned", "Drained", "AppliedFilesAndOS", "RebootedNode")
	c.setSteps(node, "True", minutes-8, "Updated")
}

func (c *Cluster) finishPool(pool, config string, minutes float64) {
	object, nodes := c.Object("MachineConfigPool", "", pool), len(c.poolNodes(pool))
	status := At(object, "status")
	status["configuration"] = Map{"name": config, "source": slices.Clone(ListAt(object, "spec configuration", "source"))}
	status["machineCount"], status["updatedMachineCount"], status["readyMachineCount"] = nodes, nodes, nodes
	status["degradedMachineCount"] = 0
	SetCondition(object, "Updated", "True", c.Ago(minutes), "", "All nodes are updated with "+config)
	SetCondition(object, "Updating", "False", c.Ago(minutes), "", "")
	c.Log(c.Controller(), "I", c.Ago(minutes), "Pool "+pool+": All nodes are updated with "+config)
}

// DegradeNodes has the daemons of some nodes of a pool report one error.
func (c *Cluster) DegradeNodes(pool string, nodes []string, minutes float64, failure func(node string) string) {
	object, message := c.Object("MachineConfigPool", "", pool), ""
	for i, node := range nodes {
		c.Annotate(node, "state", "Degraded")
		c.Annotate(node, "reason", failure(node))
		logged := failure(node)
		if c.minor() >= errorsAreQuoted {
			logged = strconv.Quote(logged)
		}
		c.Log(c.Daemon(node), "E", c.Ago(minutes), "Marking Degraded due to: "+logged)
		if c.minor() >= hasConfigNodes {
			SetCondition(c.Object("MachineConfigNode", "", node), "NodeDegraded", "True", c.Ago(minutes), "NodeDegraded",
				"Node "+node+" upgrade failure. "+failure(node))
		}
		if i > 0 {
			message += ", "
		}
		message += fmt.Sprintf("Node %s is reporting: %q", node, failure(node))
	}
	At(object, "status")["degradedMachineCount"] = len(nodes)
	SetCondition(object, "NodeDegraded", "True", c.Ago(minutes),
		fmt.Sprintf("%d nodes are reporting degraded status on sync", len(nodes)), message)
	SetCondition(object, "Degraded", "True", c.Ago(minutes), "", "")
}

// WaitForPool makes machine-config degraded over a pool.
func (c *Cluster) WaitForPool(pool string, minutes float64) {
	c.Degrade("machine-config", minutes, "RequiredPoolsFailed",
		fmt.Sprintf("Unable to apply %s: error during syncRequiredMachineConfigPools: "+
			"[context deadline exceeded, error MachineConfigPool %s is not ready, retrying.]", c.Version, pool))
}
