package synth

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

var nodeFaults = []Scenario{
	{Name: "node-not-ready", Story: "A master dies, and four operators degrade over it", Fault: loseMaster,
		LookAlike: func(c *Cluster) { vanishInReboot(c, c.MasterPool, c.Masters[0], 6) }},
	{Name: "reboot-lost", Rule: "node-not-ready", Story: "The first master and worker to update never come back",
		Fault: func(c *Cluster) {
			vanishInReboot(c, c.MasterPool, c.Masters[0], 75)
			vanishInReboot(c, c.WorkerPool, c.Workers[0], 73)
		},
		LookAlike: func(c *Cluster) {
			setCondition(c.create("Node", "", "fresh-node", c.Ago(3)), "Ready", "False", c.Ago(3), "KubeletNotReady", "No CNI configuration file")
		}},
	{Name: "node-pressure", Story: "A worker runs out of disk and evicts pods",
		Fault: func(c *Cluster) {
			setCondition(c.Object("Node", "", c.Workers[2]), "DiskPressure", "True", c.Ago(25), "KubeletHasDiskPressure", "kubelet has disk pressure")
			evict(c, 24)
		}, LookAlike: func(c *Cluster) { evict(c, 3*day) }},
	{Name: "machine-failed", Story: "The cloud refuses to create a machine",
		Fault: func(c *Cluster) {
			c.machine("extra", 50)["status"] = Map{"phase": "Failed", "errorMessage": "error launching instance: the vCPU limit of the account is reached"}
		}, LookAlike: func(c *Cluster) { c.machine("extra", 4) }},
	{Name: "csr-pending", Story: "Three workers get no serving certificate, as their Machines have no node", Fault: leaveUnapproved,
		LookAlike: func(c *Cluster) {
			c.servingRequest(c.Workers[0], 2)
			c.servingRequest(c.Workers[1], 50)
			at(c.servingRequest(c.Workers[1], 35), "status")["conditions"] = List{Map{"type": "Approved", "status": "True"}}
		}},
	{Name: "clock-skew", Story: "One master's clock is behind",
		Fault: func(c *Cluster) {
			for _, when := range spread(c.Ago(40), c.Ago(1), 30) {
				c.Journal(c.Masters[2], "kubelet", when,
					Klog("E", when, "Failed to watch pods: x509: certificate has expired or is not yet valid: current time "+
						when.Format(time.RFC3339)+" is before "+c.Ago(-30).Format(time.RFC3339)))
			}
		},
		LookAlike: func(c *Cluster) {
			c.etcdWarns(c.Masters[2], c.Ago(3), "prober found high clock drift", "clock-drift", 1200*time.Millisecond)
		}},
}

func (c *Cluster) silence(node string, minutes float64) {
	setCondition(c.Object("Node", "", node), "Ready", "Unknown", c.Ago(minutes), "NodeStatusUnknown", "Kubelet stopped posting node status.")
}

func loseMaster(c *Cluster) {
	node := c.Masters[2]
	c.silence(node, 55)
	for _, operator := range slices.Sorted(maps.Keys(staticPodKinds)) {
		message := fmt.Sprintf(
			"NodeControllerDegraded: The master nodes not ready: node %q not ready since %s because NodeStatusUnknown (Kubelet stopped posting node status.)",
			node,
			c.Ago(55),
		)
		if operator == "etcd" {
			message = "EtcdMembersDegraded: 2 of 3 members are available, " + node + " is unhealthy\n" + message
		}
		c.Degrade(operator, 53, "NodeController_MasterNodesReady", message)
	}
}

func vanishInReboot(c *Cluster, pool, node string, minutes float64) {
	config := c.render(pool, "", minutes+5)
	c.startNode(node, config, minutes+4)
	c.rebootNode(node, config, minutes+1)
	c.silence(node, minutes)
}

func evict(c *Cluster, minutes float64) {
	for i := range 4 {
		pod := c.AddPod("openshift-monitoring", fmt.Sprint("thanos-querier-", i), "thanos-query", c.Workers[2], c.Ago(minutes+10))
		pod["status"] = Map{"phase": "Failed", "reason": "Evicted", "message": "The node was low on resource: ephemeral-storage."}
		setCondition(pod, "Ready", "False", c.Ago(minutes-float64(i)), "", "")
	}
}

func (c *Cluster) machine(name string, minutes float64) Map {
	machine := c.create("Machine", "openshift-machine-api", "machine-"+name, c.Ago(minutes))
	machine["status"] = Map{"phase": "Provisioned"}
	return machine
}

func (c *Cluster) servingRequest(node string, minutes float64) Map {
	csr := c.create("CertificateSigningRequest", "", "csr-"+c.suffix(5), c.Ago(minutes))
	csr["spec"] = Map{"username": "system:node:" + node, "signerName": "kubernetes.io/kubelet-serving"}
	return csr
}

func leaveUnapproved(c *Cluster) {
	for _, node := range c.Workers {
		c.machine(node, 100)
		maps.DeleteFunc(c.logs, func(path string, _ []logLine) bool { return strings.Contains(path, nameOf(c.daemon(node))) })
		for minutes := 92.0; minutes > 0; minutes -= 15 {
			c.Log(c.Pod("openshift-cluster-machine-approver", "machine-approver", ""), "I", c.Ago(minutes),
				nameOf(c.servingRequest(node, minutes))+": CSR not authorized: failed to find machine for node "+node)
		}
	}
}
