package synth

import (
	"fmt"
	"net/url"
	"slices"
	"time"
)

func (c *Cluster) addHistory(started, completed time.Time) {
	cv := c.Object("ClusterVersion", "", "version")
	item := Map{"version": c.Version, "state": "Partial", "startedTime": started, "completionTime": nil}
	SetCondition(cv, "Progressing", "True", started, "", "Working towards "+c.Version)
	if !completed.IsZero() {
		item["state"], item["completionTime"] = "Completed", completed
		SetCondition(cv, "Progressing", "False", completed, "", "Cluster version is "+c.Version)
		SetCondition(cv, "Available", "True", c.Ago(installed-35), "", "Done applying "+c.Version)
		SetCondition(cv, "Failing", "False", c.Ago(installed-35), "", "")
	}
	At(cv, "status")["history"] = append(List{item}, ListAt(cv, "status", "history")...)
	At(cv, "status desired")["version"] = c.Version
}

// Update starts an update some minutes before the gather. It gets as far as the
// operator upTo, which is left Progressing, or completes if that is "".
func (c *Cluster) Update(version string, minutes float64, upTo string) {
	const step = 3 // minutes for each operator
	from, started := c.Version, c.Ago(minutes)
	c.Version = version
	for _, name := range updateOrder {
		co := c.Object("ClusterOperator", "", name)
		SetCondition(co, "Progressing", "True", c.Ago(minutes), "", "Working towards "+version)
		c.StatusChanged(name, c.Ago(minutes), fmt.Sprintf("Progressing changed from False to True (%q)",
			"Working towards "+version))
		if name == upTo {
			c.addHistory(started, time.Time{})
			SetCondition(c.Object("ClusterVersion", "", "version"), "Progressing", "True", started, "",
				fmt.Sprintf("Working towards %s: waiting on %s", version, name))
			return
		}
		if staticPodKinds[name] != "" {
			c.RollOut(name, c.Ago(minutes))
		} else if name == "machine-config" {
			c.updatePools(minutes)
			minutes -= 30
		}
		minutes -= step
		At(co, "status")["versions"] = List{Map{"name": "operator", "version": version}}
		SetCondition(co, "Progressing", "False", c.Ago(minutes), "AsExpected", "")
		c.StatusChanged(name, c.Ago(minutes), `Progressing changed from True to False ("")`)
		c.Emit(Event{About: c.Deployment(name), Sender: c.OperatorPod(name), Reason: "OperatorVersionChanged",
			At:      c.Ago(minutes),
			Message: fmt.Sprintf(`clusteroperator/%s version "operator" changed from %q to %q`, name, from, version)})
	}
	c.addHistory(started, c.Ago(minutes))
}

func (c *Cluster) nextVersion() string { return fmt.Sprintf("4.%d.0", c.minor()+1) }

// FailOn makes the cluster version blame a degraded operator.
func (c *Cluster) FailOn(operator string, minutes float64) {
	cv := c.Object("ClusterVersion", "", "version")
	SetCondition(cv, "Failing", "True", c.Ago(minutes), "ClusterOperatorDegraded",
		"Cluster operator "+operator+" is degraded")
}

// RollOut takes a static pod to its next revision, one master after another.
func (c *Cluster) RollOut(operator string, start time.Time) {
	status := At(c.Object(staticPodKinds[operator], "", "cluster"), "status")
	from, _ := status["latestAvailableRevision"].(int)
	to, about, sender := from+1, c.Deployment(operator), c.OperatorPod(operator)
	c.Create("ConfigMap", "openshift-"+operator, fmt.Sprint("revision-status-", to), start)["data"] = Map{
		"revision": fmt.Sprint(to),
		"reason":   "configmap/config has changed",
	}
	c.Emit(Event{
		About:   about,
		Sender:  sender,
		Reason:  "RevisionTriggered",
		At:      start,
		Message: fmt.Sprintf(`new revision %d triggered by "configmap/config has changed"`, to),
	})
	var nodes List
	for i, node := range c.Masters {
		when := start.Add(time.Duration(i+1) * 50 * time.Second)
		move := fmt.Sprintf("node %q from revision %d to %d", node, from, to)
		c.Emit(
			Event{
				About:   about,
				Sender:  sender,
				Reason:  "NodeTargetRevisionChanged",
				At:      when.Add(-40 * time.Second),
				Message: "Updating " + move,
			},
		)
		c.Emit(
			Event{
				About:   about,
				Sender:  sender,
				Reason:  "NodeCurrentRevisionChanged",
				At:      when,
				Message: "Updated " + move + " because static pod is ready",
			},
		)
		pod := c.StaticPod(operator, node)
		At(pod, "metadata labels")["revision"] = fmt.Sprint(to)
		SetContainer(pod, 0, Map{"running": Map{"startedAt": when}}, nil, when)
		nodes = append(nodes, Map{"nodeName": node, "currentRevision": to})
	}
	status["latestAvailableRevision"], status["nodeStatuses"] = to, nodes
}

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

// StartNode targets a node with a config, and begins to drain it.
func (c *Cluster) StartNode(node, config string, minutes float64) {
	c.Annotate(node, "desiredConfig", config)
	c.Annotate(node, "state", "Working")
	c.Annotate(node, "desiredDrain", "drain-"+config)
	At(c.Object("Node", "", node), "spec")["unschedulable"] = true
	c.Log(c.Daemon(node), "I", c.Ago(minutes), "Starting update from the current config to "+config+": changes found")
	c.Log(c.Controller(), "I", c.Ago(minutes-0.2), "node "+node+": initiating drain")
}

func (c *Cluster) rebootNode(node, config string, minutes float64) {
	c.Annotate(node, "lastAppliedDrain", "drain-"+config)
	c.Emit(Event{
		About:   c.Object("Node", "", node),
		Sender:  c.Daemon(node),
		Reason:  "Reboot",
		Message: "Node will reboot into config " + config,
		At:      c.Ago(minutes),
	})
}

// UpdateNode takes a node through a whole update, which lasts 8 minutes.
func (c *Cluster) UpdateNode(node, config string, minutes float64) {
	object := c.Object("Node", "", node)
	c.StartNode(node, config, minutes)
	c.rebootNode(node, config, minutes-3)
	c.Emit(
		Event{
			About:   object,
			Reason:  "NodeNotReady",
			Message: "Node " + node + " status is now: NodeNotReady",
			At:      c.Ago(minutes - 4),
			Host:    node,
		},
	)
	c.Emit(
		Event{
			About:   object,
			Reason:  "NodeReady",
			Message: "Node " + node + " status is now: NodeReady",
			At:      c.Ago(minutes - 7),
			Host:    node,
		},
	)
	c.Emit(Event{
		About:   object,
		Sender:  c.Daemon(node),
		Reason:  "NodeDone",
		Message: "Setting node " + node + ", currentConfig " + config + " to Done",
		At:      c.Ago(minutes - 8),
	})
	SetCondition(object, "Ready", "True", c.Ago(minutes-7), "KubeletReady", "kubelet is posting ready status")
	delete(At(object, "spec"), "unschedulable")
	for _, name := range []string{"desiredDrain", "lastAppliedDrain"} {
		c.Annotate(node, name, "uncordon-"+config)
	}
	c.Annotate(node, "currentConfig", config)
	c.Annotate(node, "state", "Done")
}

func (c *Cluster) finishPool(pool, config string, minutes float64) {
	object, nodes := c.Object("MachineConfigPool", "", pool), len(c.poolNodes(pool))
	status := At(object, "status")
	status["configuration"] = Map{"name": config, "source": slices.Clone(ListAt(object, "spec configuration", "source"))}
	status["machineCount"], status["updatedMachineCount"], status["readyMachineCount"], status["degradedMachineCount"] = nodes, nodes, nodes, 0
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
		c.Log(c.Daemon(node), "E", c.Ago(minutes), "Marking Degraded due to: "+failure(node))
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

// InstallBegan replaces the cluster's history with an install that is still under way.
func (c *Cluster) InstallBegan(minutes float64) {
	delete(At(c.Object("ClusterVersion", "", "version"), "status"), "history")
	c.addHistory(c.Ago(minutes), time.Time{})
}
