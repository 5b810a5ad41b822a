package demo

import (
	"fmt"
	"time"
)

// Outage builds a large cluster that is broken all over. Two fifths of its nodes are down, and for each node it has
// 10 workloads that each fail in their own words, 400 warnings and 20 alerts.
func Outage(nodes int) *Cluster {
	c := New(0, "4.14.8")
	var names []string
	for i := range nodes {
		name := fmt.Sprint("crowd-", i)
		node := c.Object("Node", "", name)
		At(node, "metadata labels")["node-role.kubernetes.io/worker"] = ""
		SetCondition(node, "Ready", "True", c.Ago(day), "", "")
		if i%5 < 2 {
			c.Silence(name, 90-float64(i%30))
		}
		names = append(names, name)
	}
	var alerts List
	for i := range 10 * nodes {
		app, node, since := "app-"+Word(i), names[i%nodes], c.Ago(50-float64(i%25))
		namespace := "team-" + Word(i/20)
		pod := c.Deploy(namespace, app, c.Ago(day), node)
		deployment := c.Object("Deployment", namespace, app)
		At(deployment, "status")["readyReplicas"], At(deployment, "status")["availableReplicas"] = 0, 0
		SetCondition(deployment, "Available", "False", since, "MinimumReplicasUnavailable",
			"Deployment does not have minimum availability.")
		c.failInOwnWay(pod, i, since)
		for k := range 40 {
			when := since.Add(time.Duration(k) * 30 * time.Second)
			c.Emit(Event{
				About: pod, Reason: "Failed" + Word(k%8), Warning: true, At: when, Host: node,
				Message: fmt.Sprintf("Step %s of %s failed", Word(k), app),
			})
		}
		for _, name := range []string{"KubePodNotReady", "Service" + Word(i) + "Down"} {
			alerts = append(alerts, Map{
				"labels":      Map{"alertname": name, "severity": "warning", "namespace": namespace, "pod": NameOf(pod)},
				"annotations": Map{"description": app + " has not been ready for 15 minutes."},
				"state":       "firing", "activeAt": since.Add(15 * time.Minute),
			})
		}
	}
	groups := List{Map{"rules": List{Map{"alerts": alerts}}}}
	c.SetJSON("monitoring/prometheus/rules.json", Map{"status": "success", "data": Map{"groups": groups}})
	return c
}

func (c *Cluster) failInOwnWay(pod Map, i int, since time.Time) {
	own := Word(i)
	switch i % 7 {
	case 0:
		Hold(pod, since, "ImagePullBackOff", fmt.Sprintf(`Back-off pulling image "%s.example/%[1]s:1"`, own))
	case 1:
		Hold(pod, since, "CreateContainerConfigError", fmt.Sprintf("secret %q not found", own))
	case 2:
		Unschedule(pod, since, fmt.Sprintf("0/9 nodes are available: 9 Insufficient example.com/%s.", own))
	case 3:
		c.Crash(pod, since, 137, "OOMKilled", "Loading the table "+own)
	case 4:
		c.Crash(pod, since, 2, "Error", "panic: no handler for "+own)
	default:
		c.Crash(pod, since, 1, "Error", "Error: the setting "+own+" is not valid")
	}
}

// Word spells a number in letters, which log patterns do not blank.
func Word(i int) string {
	out := []byte("xy")
	for ; i > 0; i /= 20 {
		out = append(out, byte('g'+i%20))
	}
	return string(out)
}
