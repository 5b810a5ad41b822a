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
	setCondition(cv, "Progressing", "True", started, "", "Working towards "+c.Version)
	if !completed.IsZero() {
		item["state"], item["completionTime"] = "Completed", completed
		setCondition(cv, "Progressing", "False", completed, "", "Cluster version is "+c.Version)
		setCondition(cv, "Available", "True", c.Ago(installed-35), "", "Done applying "+c.Version)
		setCondition(cv, "Failing", "False", c.Ago(installed-35), "", "")
	}
	at(cv, "status")["history"] = append(List{item}, listAt(cv, "status", "history")...)
	at(cv, "status desired")["version"] = c.Version
}

// Update starts an update some minutes before the gather. It gets as far as the
// operator upTo, which is left Progressing, or completes if that is "".
func (c *Cluster) Update(version string, minutes float64, upTo string) {
	const step = 3 // minutes for each operator
	from, started := c.Version, c.Ago(minutes)
	c.Version = version
	for _, name := range updateOrder {
		co := c.Object("ClusterOperator", "", name)
		setCondition(co, "Progressing", "True", c.Ago(minutes), "", "Working towards "+version)
		c.statusChanged(name, c.Ago(minutes), fmt.Sprintf("Progressing changed from False to True (%q)", "Working towards "+version))
		if name == upTo {
			c.addHistory(started, time.Time{})
			setCondition(c.Object("ClusterVersion", "", "version"), "Progressing", "True", started, "",
				fmt.Sprintf("Working towards %s: waiting on %s", version, name))
			return
		}
		if staticPodKinds[name] != "" {
			c.rollOut(name, c.Ago(minutes))
		} else if name == "machine-config" {
			c.updatePools(minutes)
			minutes -= 30
		}
		minutes -= step
		at(co, "status")["versions"] = List{Map{"name": "operator", "version": version}}
		setCondition(co, "Progressing", "False", c.Ago(minutes), "AsExpected", "")
		c.statusChanged(name, c.Ago(minutes), `Progressing changed from True to False ("")`)
		c.Emit(Event{About: c.deployment(name), Sender: c.operatorPod(name), Reason: "OperatorVersionChanged", At: c.Ago(minutes),
			Message: fmt.Sprintf(`clusteroperator/%s version "operator" changed from %q to %q`, name, from, version)})
	}
	c.addHistory(started, c.Ago(minutes))
}

func (c *Cluster) nextVersion() string { return fmt.Sprintf("4.%d.0", c.minor()+1) }

// failOn makes the cluster version blame a degraded operator.
func (c *Cluster) failOn(operator string, minutes float64) {
	cv := c.Object("ClusterVersion", "", "version")
	setCondition(cv, "Failing", "True", c.Ago(minutes), "ClusterOperatorDegraded", "Cluster operator "+operator+" is degraded")
}

// rollOut takes a static pod to its next revision, one master after another.
func (c *Cluster) rollOut(operator string, start time.Time) {
	status := at(c.Object(staticPodKinds[operator], "", "cluster"), "status")
	from, _ := status["latestAvailableRevision"].(int)
	to, about, sender := from+1, c.deployment(operator), c.operatorPod(operator)
	c.create("ConfigMap", "openshift-"+operator, fmt.Sprint("revision-status-", to), start)["data"] = Map{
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
		c.Emit(Event{About: about, Sender: sender, Reason: "NodeTargetRevisionChanged", At: when.Add(-40 * time.Second), Message: "Updating " + move})
		c.Emit(Event{About: about, Sender: sender, Reason: "NodeCurrentRevisionChanged", At: when, Message: "Updated " + move + " because static pod is ready"})
		pod := c.staticPod(operator, node)
		at(pod, "metadata labels")["revision"] = fmt.Sprint(to)
		setContainer(pod, 0, Map{"running": Map{"startedAt": when}}, nil, when)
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
		config := c.render(pool, controller, minutes)
		for i, node := range c.poolNodes(pool) {
			c.updateNode(node, config, minutes-1-9*float64(i))
		}
		c.finishPool(pool, config, minutes-29)
	}
}

// machineConfig adds or rewrites a MachineConfig. controller is "" for a hand-made one.
func (c *Cluster) machineConfig(name, pool, controller, content string) Map {
	mc := c.Object("MachineConfig", "", name)
	at(mc, "metadata labels")[mcoPrefix+"role"] = pool
	if controller != "" {
		at(mc, "metadata annotations")[mcoPrefix+"generated-by-controller-version"] = controller
	}
	mc["spec"] = Map{"config": Map{"ignition": Map{"version": "3.2.0"}, "storage": Map{"files": List{
		Map{"path": "/etc/kubernetes/kubelet.conf", "contents": Map{"source": "data:," + url.PathEscape(content)}},
	}}}}
	return mc
}

// render has a controller rewrite a pool's fragments, and target the pool with a new config. "" keeps the controller.
func (c *Cluster) render(pool, controller string, minutes float64) (config string) {
	object := c.Object("MachineConfigPool", "", pool)
	if controller == "" {
		controller = text(c.Object("MachineConfig", "", "00-"+pool), "metadata annotations", mcoPrefix+"generated-by-controller-version")
	}
	sources := listAt(object, "spec configuration", "source")
	if sources == nil {
		sources = List{Map{"name": "00-" + pool}, Map{"name": "01-" + pool + "-kubelet"}}
	}
	content := fmt.Sprintf("kind: KubeletConfiguration\nmaxPods: 250\n# release %s\n", c.Version)
	for _, source := range sources {
		c.machineConfig(source.(Map)["name"].(string), pool, controller, content)
	}
	config = "rendered-" + pool + "-" + c.hash(32)
	at(c.machineConfig(config, pool, controller, content), "metadata")["creationTimestamp"] = c.Ago(minutes)
	at(object, "spec")["configuration"] = Map{"name": config, "source": sources}
	at(object, "status")["updatedMachineCount"] = 0
	setCondition(object, "Updated", "False", c.Ago(minutes), "", "")
	setCondition(object, "Updating", "True", c.Ago(minutes), "", "All nodes are updating to "+config)
	c.Log(c.controller(), "I", c.Ago(minutes), "Pool "+pool+": now targeting: "+config)
	return config
}

func (c *Cluster) annotate(node, name, value string) {
	at(c.Object("Node", "", node), "metadata annotations")[mcoPrefix+name] = value
}

// startNode targets a node with a config, and begins to drain it.
func (c *Cluster) startNode(node, config string, minutes float64) {
	c.annotate(node, "desiredConfig", config)
	c.annotate(node, "state", "Working")
	c.annotate(node, "desiredDrain", "drain-"+config)
	at(c.Object("Node", "", node), "spec")["unschedulable"] = true
	c.Log(c.daemon(node), "I", c.Ago(minutes), "Starting update from the current config to "+config+": changes found")
	c.Log(c.controller(), "I", c.Ago(minutes-0.2), "node "+node+": initiating drain")
}

func (c *Cluster) rebootNode(node, config string, minutes float64) {
	c.annotate(node, "lastAppliedDrain", "drain-"+config)
	c.Emit(Event{
		About:   c.Object("Node", "", node),
		Sender:  c.daemon(node),
		Reason:  "Reboot",
		Message: "Node will reboot into config " + config,
		At:      c.Ago(minutes),
	})
}

func (c *Cluster) updateNode(node, config string, minutes float64) {
	object := c.Object("Node", "", node)
	c.startNode(node, config, minutes)
	c.rebootNode(node, config, minutes-3)
	c.Emit(Event{About: object, Reason: "NodeNotReady", Message: "Node " + node + " status is now: NodeNotReady", At: c.Ago(minutes - 4), Host: node})
	c.Emit(Event{About: object, Reason: "NodeReady", Message: "Node " + node + " status is now: NodeReady", At: c.Ago(minutes - 7), Host: node})
	c.Emit(Event{
		About:   object,
		Sender:  c.daemon(node),
		Reason:  "NodeDone",
		Message: "Setting node " + node + ", currentConfig " + config + " to Done",
		At:      c.Ago(minutes - 8),
	})
	setCondition(object, "Ready", "True", c.Ago(minutes-7), "KubeletReady", "kubelet is posting ready status")
	delete(at(object, "spec"), "unschedulable")
	for _, name := range []string{"desiredDrain", "lastAppliedDrain"} {
		c.annotate(node, name, "uncordon-"+config)
	}
	c.annotate(node, "currentConfig", config)
	c.annotate(node, "state", "Done")
}

func (c *Cluster) finishPool(pool, config string, minutes float64) {
	object, nodes := c.Object("MachineConfigPool", "", pool), len(c.poolNodes(pool))
	status := at(object, "status")
	status["configuration"] = Map{"name": config, "source": slices.Clone(listAt(object, "spec configuration", "source"))}
	status["machineCount"], status["updatedMachineCount"], status["readyMachineCount"], status["degradedMachineCount"] = nodes, nodes, nodes, 0
	setCondition(object, "Updated", "True", c.Ago(minutes), "", "All nodes are updated with "+config)
	setCondition(object, "Updating", "False", c.Ago(minutes), "", "")
	c.Log(c.controller(), "I", c.Ago(minutes), "Pool "+pool+": All nodes are updated with "+config)
}

// degradeNodes has the daemons of some nodes of a pool report one error.
func (c *Cluster) degradeNodes(pool string, nodes []string, minutes float64, failure func(node string) string) {
	object, message := c.Object("MachineConfigPool", "", pool), ""
	for i, node := range nodes {
		c.annotate(node, "state", "Degraded")
		c.annotate(node, "reason", failure(node))
		c.Log(c.daemon(node), "E", c.Ago(minutes), "Marking Degraded due to: "+failure(node))
		if i > 0 {
			message += ", "
		}
		message += fmt.Sprintf("Node %s is reporting: %q", node, failure(node))
	}
	at(object, "status")["degradedMachineCount"] = len(nodes)
	setCondition(object, "NodeDegraded", "True", c.Ago(minutes), fmt.Sprintf("%d nodes are reporting degraded status on sync", len(nodes)), message)
	setCondition(object, "Degraded", "True", c.Ago(minutes), "", "")
}

// waitForPool makes machine-config degraded over a pool.
func (c *Cluster) waitForPool(pool string, minutes float64) {
	c.Degrade("machine-config", minutes, "RequiredPoolsFailed", fmt.Sprintf("Unable to apply %s: error during syncRequiredMachineConfigPools: "+
		"[context deadline exceeded, error MachineConfigPool %s is not ready, retrying.]", c.Version, pool))
}
