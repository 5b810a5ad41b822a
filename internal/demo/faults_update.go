package demo

import "fmt"

var updateFaults = []Scenario{
	{Name: "upgrade-stalled", Story: "An update waits for an operator that never moves",
		Fault:     func(c *Cluster) { c.Update(c.NextVersion(), 170, "network") },
		LookAlike: func(c *Cluster) { c.Update(c.NextVersion(), 45, "network") }},
	{Name: "upgrade-refused", Story: "A release cannot be verified, so the update never begins",
		Fault: func(c *Cluster) {
			SetCondition(c.Request(c.NextVersion()), "ReleaseAccepted", "False", c.Ago(35), "RetrievePayload",
				"Retrieving payload failed: The update cannot be verified: unable to locate a valid signature for one or "+
					"more sources")
		},
		LookAlike: func(c *Cluster) {
			SetCondition(c.Object("ClusterVersion", "", "version"), "RetrievedUpdates", "False", c.Ago(200), "RemoteFailed",
				"Unable to retrieve available updates")
		}},
	{Name: "edited-scc", Rule: "upgrade-refused", Story: "An edited default SCC forbids the requested update",
		Fault: func(c *Cluster) {
			editSCC(c)
			c.Request(c.NextVersion())
		}, LookAlike: editSCC},
	{Name: "operator-degraded", Story: "The registry is degraded over one failed pruner job, and still available",
		Fault: func(c *Cluster) {
			c.Degrade("image-registry", 95, "ImagePrunerJobFailed",
				"ImagePrunerDegraded: Job has reached the specified backoff limit")
			job := Map{"namespace": "openshift-image-registry", "job_name": "image-pruner-1"}
			c.Alert("KubeJobFailed", "warning", "firing", c.Ago(94), job, "A job failed.")
		},
		LookAlike: func(c *Cluster) {
			SetCondition(c.Object("ClusterOperator", "", "image-registry"), "Degraded", "False", c.Ago(95), "AsExpected",
				"ImagePrunerDegraded: error: last attempt failed")
		}},
	{Name: "operator-flapping", Story: "An operator goes degraded and recovers every few minutes",
		Fault: func(c *Cluster) { flap(c, 6) }, LookAlike: func(c *Cluster) { flap(c, 1) }},
	{Name: "repeated-event", Story: "A volume fails to mount, again and again",
		Fault:     func(c *Cluster) { failMounts(c, 40, 2) },
		LookAlike: func(c *Cluster) { failMounts(c, 9*day, 2) }},
	{Name: "revision-stuck", Story: "A reboot kills an installer pod, and the revision sticks", Fault: killInstaller,
		LookAlike: func(c *Cluster) {
			c.RollOut("kube-apiserver", c.Ago(4))
			nodes := ListAt(c.Object("KubeAPIServer", "", "cluster"), "status", "nodeStatuses")
			latest := nodes[0].(Map)["currentRevision"].(int)
			nodes[0].(Map)["lastFailedRevision"] = latest - 1
			nodes[2].(Map)["currentRevision"], nodes[2].(Map)["targetRevision"] = latest-1, latest
		}},
}

// Request asks for an update, and returns the ClusterVersion.
func (c *Cluster) Request(version string) Map {
	cv := c.Object("ClusterVersion", "", "version")
	At(cv, "spec desiredUpdate")["version"] = version
	return cv
}

func editSCC(c *Cluster) {
	const message = "DefaultSecurityContextConstraintsUpgradeable: Default SecurityContextConstraints object(s) have " +
		"mutated [anyuid]"
	SetCondition(c.Object("ClusterOperator", "", "kube-apiserver"), "Upgradeable", "False", c.Ago(200),
		"DefaultSecurityContextConstraints_Mutated", message)
	SetCondition(c.Object("ClusterVersion", "", "version"), "Upgradeable", "False", c.Ago(199),
		"DefaultSecurityContextConstraints_Mutated",
		"Cluster operator kube-apiserver should not be upgraded between minor versions: "+message)
}

func flap(c *Cluster, times int) {
	for _, when := range Spread(c.Ago(50), c.Ago(8), times) {
		c.StatusChanged(
			"console",
			when,
			`Degraded changed from False to True ("OAuthClientSyncDegraded: the server could not be reached")`,
		)
		c.StatusChanged("console", when.Add(c.Now.Sub(c.Ago(3))), `Degraded changed from True to False ("All is well")`)
	}
}

func failMounts(c *Cluster, from, to float64) {
	c.Emit(
		Event{
			About:   c.Pod("openshift-monitoring", "telemeter-client", ""),
			Reason:  "FailedMount",
			Warning: true,
			At:      c.Ago(from),
			Until:   c.Ago(to),
			Count:   64,
			Host:    c.Masters[0],
			Message: `MountVolume.SetUp failed for volume "serving-certs" : configmap references non-existent config key: service-ca.crt`,
		},
	)
}

func killInstaller(c *Cluster) {
	node := c.Masters[1]
	status := At(c.Object("KubeAPIServer", "", "cluster"), "status")
	revision := status["latestAvailableRevision"].(int) + 8
	status["latestAvailableRevision"] = revision
	for _, item := range ListAt(status, "", "nodeStatuses") {
		if n := item.(Map); n["nodeName"] == node {
			n["targetRevision"], n["lastFailedRevision"], n["lastFailedTime"] = revision, revision, c.Ago(70)
			n["lastFailedRevisionErrors"] = List{"installer: The container could not be located when the pod was terminated"}
		}
	}
	installer := c.AddPod("openshift-kube-apiserver", fmt.Sprintf("installer-%d-%s", revision, node), "installer", node,
		c.Ago(71))
	At(installer, "status")["phase"] = "Failed"
	SetContainer(installer, 0, Map{"terminated": Map{"exitCode": 137, "reason": "Error", "startedAt": c.Ago(71),
		"finishedAt": c.Ago(70)}}, nil, c.Ago(70))
	c.Emit(Event{
		About:   c.Object("Node", "", node),
		Reason:  "Rebooted",
		Warning: true,
		At:      c.Ago(68),
		Host:    node,
		Message: "Node " + node + " has been rebooted, boot id: " + c.uid(),
	})
	c.Degrade("kube-apiserver", 66, "NodeInstaller_InstallerPodFailed",
		fmt.Sprintf("NodeInstallerDegraded: 1 nodes are failing on revision %d:\n"+
			"NodeInstallerDegraded: installer: The container could not be located when the pod was terminated", revision))
}
