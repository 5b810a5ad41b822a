package demo

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

var nodeFaults = []Scenario{
	{Name: "node-not-ready", Story: "A master dies, and four operators degrade over it", Fault: loseMaster,
		LookAlike: func(c *Cluster) { VanishInReboot(c, c.MasterPool, c.Masters[0], 6) }},
	{Name: "reboot-lost", Rule: "node-not-ready", Story: "The first master and worker to update never come back",
		Fault: func(c *Cluster) {
			VanishInReboot(c, c.MasterPool, c.Masters[0], 75)
			VanishInReboot(c, c.WorkerPool, c.Workers[0], 73)
		},
		LookAlike: func(c *Cluster) {
			SetCondition(c.Create("Node", "", "fresh-node", c.Ago(3)), "Ready", "False", c.Ago(3), "KubeletNotReady",
				"No CNI configuration file")
		}},
	{Name: "node-pressure", Story: "A worker runs out of disk and evicts pods",
		Fault: func(c *Cluster) {
			SetCondition(c.Object("Node", "", c.Workers[2]), "DiskPressure", "True", c.Ago(25), "KubeletHasDiskPressure",
				"kubelet has disk pressure")
			Evict(c, 24)
		}, LookAlike: func(c *Cluster) { Evict(c, 3*day) }},
	{Name: "machine-failed", Story: "The cloud refuses to create a machine",
		Fault: func(c *Cluster) {
			c.Machine("extra", 50)["status"] = Map{"phase": "Failed",
				"errorMessage": "error launching instance: the vCPU limit of the account is reached"}
		}, LookAlike: func(c *Cluster) { c.Machine("extra", 4) }},
	{Name: "csr-pending", Story: "Three workers get no serving certificate, as their Machines have no node",
		Fault: leaveUnapproved,
		LookAlike: func(c *Cluster) {
			c.ServingRequest(c.Workers[0], 2)
			c.ServingRequest(c.Workers[1], 50)
			At(c.ServingRequest(c.Workers[1], 35), "status")["conditions"] = List{Map{"type": "Approved", "status": "True"}}
		}},
	{Name: "clock-skew", Story: "One master's clock is behind",
		Fault: func(c *Cluster) {
			for _, when := range Spread(c.Ago(40), c.Ago(1), 30) {
				c.Journal(c.Masters[2], "kubelet", when,
					Klog("E", when, "Failed to watch pods: x509: certificate has expired or is not yet valid: current time "+
						when.Format(time.RFC3339)+" is before "+c.Ago(-30).Format(time.RFC3339)))
			}
		},
		LookAlike: func(c *Cluster) {
			c.EtcdWarns(c.Masters[2], c.Ago(3), "prober found high clock drift", "clock-drift", 1200*time.Millisecond)
		}},
}

// Silence stops a node's kubelet from reporting, some minutes before the gather.
func (c *Cluster) Silence(node string, minutes float64) {
	SetCondition(c.Object("Node", "", node), "Ready", "Unknown", c.Ago(minutes), "NodeStatusUnknown",
		"Kubelet stopped posting node status.")
}

func loseMaster(c *Cluster) {
	node := c.Masters[2]
	c.Silence(node, 55)
	for _, operator := range slices.Sorted(maps.Keys(staticPodKinds)) {
		message := fmt.Sprintf(
			"NodeControllerDegraded: The master nodes not ready: node %q not ready since %s because NodeStatusUnknown "+
				"(Kubelet stopped posting node status.)",
			node,
			c.Ago(55),
		)
		if operator == "etcd" {
			message = "EtcdMembersDegraded: 2 of 3 members are available, " + node + " is unhealthy\n" + message
		}
		c.Degrade(operator, 53, "NodeController_MasterNodesReady", message)
	}
}

// VanishInReboot starts the update of a node, which has been silent since its reboot.
func VanishInReboot(c *Cluster, pool, node string, minutes float64) {
	config := c.Render(pool, "", minutes+5)
	c.StartNode(node, config, minutes+4)
	c.rebootNode(node, config, minutes+1)
	c.Silence(node, minutes)
}

// Evict has the last worker evict four pods for want of disk space.
func Evict(c *Cluster, minutes float64) {
	for i := range 4 {
		pod := c.AddPod("openshift-monitoring", fmt.Sprint("thanos-querier-", i), "thanos-query", c.Workers[2],
			c.Ago(minutes+10))
		pod["status"] = Map{"phase": "Failed", "reason": "Evicted",
			"message": "The node was low on resource: ephemeral-storage."}
		SetCondition(pod, "Ready", "False", c.Ago(minutes-float64(i)), "", "")
	}
}

// Machine adds a Machine that has no node yet.
func (c *Cluster) Machine(name string, minutes float64) Map {
	machine := c.Create("Machine", "openshift-machine-api", "machine-"+name, c.Ago(minutes))
	machine["status"] = Map{"phase": "Provisioned"}
	return machine
}

// ServingRequest adds a node's pending request for a serving certificate.
func (c *Cluster) ServingRequest(node string, minutes float64) Map {
	csr := c.Create("CertificateSigningRequest", "", "csr-"+c.suffix(5), c.Ago(minutes))
	csr["spec"] = Map{"username": "system:node:" + node, "signerName": "kubernetes.io/kubelet-serving"}
	return csr
}

func leaveUnapproved(c *Cluster) {
	for _, node := range c.Workers {
		c.Machine(node, 100)
		c.DropLogs(NameOf(c.Daemon(node)))
		for minutes := 92.0; minutes > 0; minutes -= 15 {
			c.Log(c.Pod("openshift-cluster-machine-approver", "machine-approver", ""), "I", c.Ago(minutes),
				NameOf(c.ServingRequest(node, minutes))+": CSR not authorized: failed to find machine for node "+node)
		}
	}
}
