package synth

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
