package demo

import "fmt"

// compoundFaults come with the alerts, events and operator complaints that follow a fault in the field.
var compoundFaults = []Scenario{
	{Name: "worker-down", Rule: "node-not-ready",
		Story: "A worker dies, and operators, alerts and events all complain of it", Fault: loseWorker,
		LookAlike: func(c *Cluster) {
			c.Alert("CannotRetrieveUpdates", "warning", "firing", c.Ago(300), Map{}, "The update service cannot be reached.")
		}},
	{Name: "no-cni", Rule: "node-not-ready", Story: "A worker comes back from its update without a network plugin",
		Fault: func(c *Cluster) { returnWithoutCNI(c, 70) }, LookAlike: func(c *Cluster) { returnWithoutCNI(c, 1) }},
	{Name: "wrong-os", Rule: "node-update-failed",
		Story: "A master boots its old OS and stays cordoned, so an API server has nowhere to run",
		Fault: bootOldOS, LookAlike: func(c *Cluster) { displaceAPIServer(c, 12) }},
	{Name: "node-unfinished", Rule: "node-update-failed", Story: "A node's update hangs without any error",
		Fault:     func(c *Cluster) { c.StartNode(c.Workers[2], c.Render(c.WorkerPool, "", 195), 194) },
		LookAlike: func(c *Cluster) { c.StartNode(c.Workers[2], c.Render(c.WorkerPool, "", 50), 49) }},
	{Name: "drain-webhook", Rule: "drain-blocked",
		Story: "A webhook refuses to let a virtual machine's pod leave a draining node",
		Fault: func(c *Cluster) { denyEviction(c, 40) }, LookAlike: func(c *Cluster) { denyEviction(c, 4) }},
	{Name: "shared-crash", Rule: "crash-loop", Story: "Every operator on one node fails to reach the API server",
		Fault: cutOffAPI,
		LookAlike: func(c *Cluster) {
			c.Log(c.OperatorPod("dns"), "E", c.Ago(3), "Cannot renew the lease: "+unreachableAPI)
		}},
	{Name: "version-failing", Rule: "operator-degraded",
		Story: "The cluster version operator cannot apply a manifest, with no update under way",
		Fault: func(c *Cluster) { failManifest(c, 90) }, LookAlike: func(c *Cluster) { failManifest(c, 3) }},
}

func loseWorker(c *Cluster) {
	const dns, monitoring = "openshift-dns", "openshift-monitoring"
	node := c.Workers[1]
	c.Silence(node, 80)
	Own(c.AddPod(dns, "dns-default-"+c.suffix(5), "dns", node, c.Ago(200)), "DaemonSet", "dns-default")
	Own(c.AddPod(monitoring, "node-exporter-"+c.suffix(5), "node-exporter", node, c.Ago(200)), "DaemonSet", "node-exporter")
	c.Daemon(node)
	c.Degrade("monitoring", 65, "UpdatingNodeExporterFailed",
		"reconciling node-exporter DaemonSet failed: got 1 unavailable nodes")
	c.Degrade("machine-config", 68, "MachineConfigDaemonFailed",
		"Failed to resync "+c.Version+" because: daemonset machine-config-daemon is not ready")
	c.FailOn("machine-config", 60)
	for _, alert := range []struct {
		name   string
		labels Map
	}{
		{"KubeNodeUnreachable", Map{"node": node}},
		{"TargetDown", Map{"namespace": "kube-system", "job": "kubelet"}},
		{"TargetDown", Map{"namespace": dns, "job": "dns-default"}},
		{"KubeDaemonSetRolloutStuck", Map{"namespace": dns, "daemonset": "dns-default"}},
		{"KubeDaemonSetMisScheduled", Map{"namespace": dns, "daemonset": "dns-default"}},
		{"ClusterOperatorDegraded", Map{"name": "version"}},
		{"ClusterMonitoringOperatorReconciliationErrors", Map{"namespace": monitoring}},
	} {
		c.Alert(alert.name, "warning", "firing", c.Ago(78), alert.labels, alert.name+" has been true for 15 minutes.")
	}
}

func returnWithoutCNI(c *Cluster, minutes float64) {
	const cause = "network is not ready: NetworkPluginNotReady message:No CNI configuration file in " +
		"/etc/kubernetes/cni/net.d/"
	node := c.Workers[0]
	VanishInReboot(c, c.WorkerPool, node, minutes)
	SetCondition(c.Object("Node", "", node), "Ready", "False", c.Ago(minutes), "KubeletNotReady",
		"container runtime "+cause)
	pod := c.AddPod("openshift-multus", "network-metrics-daemon-"+c.suffix(5), "metrics", node, c.Ago(200))
	c.Emit(Event{
		About:   pod,
		Reason:  "FailedMount",
		Warning: true,
		At:      c.Ago(minutes),
		Until:   c.Ago(0.5),
		Count:   int(minutes),
		Host:    node,
		Message: `MountVolume.SetUp failed for volume "metrics-certs" : object "openshift-multus"/"metrics-daemon-secret" not registered`,
	})
}

// displaceAPIServer cordons a master for an update, which leaves one API server pod without a node.
func displaceAPIServer(c *Cluster, minutes float64) {
	c.StartNode(c.Masters[0], c.Render(c.MasterPool, "", minutes+2), minutes+1)
	pod := c.Deploy("openshift-apiserver", "apiserver-spare", c.Ago(minutes), c.Masters...)
	Unschedule(pod, c.Ago(minutes), "0/6 nodes are available: 1 node(s) were unschedulable, 2 node(s) didn't match "+
		"pod anti-affinity rules.")
}

func bootOldOS(c *Cluster) {
	displaceAPIServer(c, 100)
	c.DegradeNodes(c.MasterPool, c.Masters[:1], 92, func(string) string {
		return `unexpected on-disk state: expected target osImageURL "registry.example/os:new", have "registry.example/os:old"`
	})
	c.Degrade("openshift-apiserver", 98, "APIServerDeployment_UnavailablePod",
		"APIServerDeploymentDegraded: 1 of 3 requested instances are unavailable for apiserver.openshift-apiserver ()")
}

func denyEviction(c *Cluster, minutes float64) {
	c.StartNode(c.Workers[0], c.Render(c.WorkerPool, "", minutes+1), minutes+0.5)
	for _, when := range Spread(c.Ago(minutes), c.Ago(0.5), int(minutes)) {
		c.Log(c.drainer(c.Workers[0]), "E", when, `error when evicting pods/"vm-db-x7k2p" -n "shop" (will retry after 5s): `+
			`admission webhook "eviction.vms.example.com" denied the request: the machine cannot be migrated`)
	}
}

const unreachableAPI = `Get "https://172.30.0.1:443/api": dial tcp 172.30.0.1:443: i/o timeout`

func cutOffAPI(c *Cluster) {
	for _, name := range []string{"console", "dns", "ingress", "image-registry"} {
		pod := c.Deploy("openshift-"+name, name+"-helper", c.Ago(62), c.Masters[1])
		c.Crash(pod, c.Ago(60), 255, "Error", Klog("F", c.Ago(2), fmt.Sprintf("Cannot start %s: %s", name, unreachableAPI)))
	}
}

func failManifest(c *Cluster, minutes float64) {
	SetCondition(
		c.Object("ClusterVersion", "", "version"),
		"Failing",
		"True",
		c.Ago(minutes),
		"UpdatePayloadResourceInvalid",
		`Could not update route "openshift-console/downloads" (512 of 860): the object is invalid, possibly due to local cluster configuration`,
	)
}
