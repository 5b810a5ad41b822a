package demo

import (
	"fmt"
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

// NextVersion is the first release of the next minor version.
func (c *Cluster) NextVersion() string { return fmt.Sprintf("4.%d.0", c.minor()+1) }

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

// InstallBegan replaces the cluster's history with an install that is still under way.
func (c *Cluster) InstallBegan(minutes float64) {
	delete(At(c.Object("ClusterVersion", "", "version"), "status"), "history")
	c.addHistory(c.Ago(minutes), time.Time{})
}
