package demo

import "fmt"

// Crowded builds a large cluster in trouble: one node in ten is down, and one workload in ten crashes.
func Crowded(nodes, pods int) *Cluster {
	c := New(0, "4.14.8")
	for i := range nodes {
		name := fmt.Sprint("crowd-", i)
		node := c.Object("Node", "", name)
		At(node, "metadata labels")["node-role.kubernetes.io/worker"] = ""
		SetCondition(node, "Ready", "True", c.Ago(day), "", "")
		if i%10 == 0 {
			c.Silence(name, 40)
		}
	}
	const replicas = 4
	for i := range pods / replicas {
		var placed []string
		for r := range replicas {
			placed = append(placed, fmt.Sprint("crowd-", (i+r*7)%nodes))
		}
		if pod := c.Deploy("openshift-monitoring", fmt.Sprint("app-", i), c.Ago(day), placed...); i%10 == 3 {
			c.Crash(pod, c.Ago(60), 1, "Error", "Error: cannot start")
		}
	}
	return c
}

// Neglected builds a cluster with n faults of each of three kinds, none of which has to do with another:
// workloads that crash, pods that fit on no node, and claims that no volume is large enough for.
func Neglected(n int) *Cluster {
	c := New(0, "4.14.8")
	c.Object("StorageClass", "", "manual")["provisioner"] = "kubernetes.io/no-provisioner"
	for i := range n {
		namespace, name := fmt.Sprint("team-", i%10), Word(i)
		c.Crash(c.Deploy(namespace, name, c.Ago(day), c.Workers[0]), c.Ago(600), 1, "Error", "Error: bad flag "+name)

		waiting := c.AddPod(namespace, "waiting-"+name, "app", "", c.Ago(day))
		At(waiting, "spec")["nodeSelector"] = Map{"team": name}
		Unschedule(waiting, c.Ago(600), "0/6 nodes are available: 6 node(s) didn't match Pod's node affinity/selector.")

		claim, volume := c.Object("PersistentVolumeClaim", namespace, name), c.Object("PersistentVolume", "", name)
		claim["spec"] = Map{"storageClassName": "manual", "resources": Map{"requests": Map{"storage": fmt.Sprint(n+i+1, "Gi")}}}
		volume["spec"] = Map{"storageClassName": "manual", "capacity": Map{"storage": fmt.Sprint(i+1, "Gi")}}
		claim["status"], volume["status"] = Map{"phase": "Pending"}, Map{"phase": "Available"}
	}
	return c
}
