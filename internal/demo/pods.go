package demo

import (
	"fmt"
	"strings"
	"time"
)

// AddPod adds a running pod with one container.
func (c *Cluster) AddPod(namespace, name, container, node string, started time.Time) Map {
	c.Object("Namespace", "", namespace)
	pod := c.Create("Pod", namespace, name, started)
	pod["spec"] = Map{"nodeName": node, "containers": List{Map{"name": container, "image": "registry.example/" +
		container}}}
	pod["status"] = Map{"phase": "Running", "podIP": fmt.Sprintf("10.128.%d.%d", len(c.objects)/250, len(c.objects)%250+2)}
	SetContainer(pod, 0, Map{"running": Map{"startedAt": started}}, nil, started)
	return pod
}

// SetContainer sets the state of the pod's first container. The pod is ready if that is running.
func SetContainer(pod Map, restarts int, state, last Map, since time.Time) {
	status := Map{"name": containerOf(pod), "ready": state["running"] != nil, "restartCount": restarts, "state": state}
	if last != nil {
		status["lastState"] = Map{"terminated": last}
	}
	At(pod, "status")["containerStatuses"] = List{status}
	ready := "False"
	if state["running"] != nil {
		ready = "True"
	}
	SetCondition(pod, "Ready", ready, since, "", "")
}

// Deploy adds a Deployment with its ReplicaSet, and a pod on each node. It returns the first pod.
func (c *Cluster) Deploy(namespace, name string, started time.Time, nodes ...string) Map {
	replicas := name + "-" + c.suffix(9)
	for kind, object := range map[string]Map{"Deployment": c.Object("Deployment", namespace, name),
		"ReplicaSet": c.Object("ReplicaSet", namespace, replicas)} {
		object["spec"] = Map{"replicas": len(nodes)}
		object["status"] = Map{"replicas": len(nodes), "readyReplicas": len(nodes), "updatedReplicas": len(nodes),
			"availableReplicas": len(nodes)}
		if kind == "ReplicaSet" {
			Own(object, "Deployment", name)
		}
	}
	var pods []Map
	for _, node := range nodes {
		pod := c.AddPod(namespace, replicas+"-"+c.suffix(5), name, node, started)
		At(pod, "metadata labels")["app"] = name
		Own(pod, "ReplicaSet", replicas)
		pods = append(pods, pod)
	}
	return pods[0]
}

// Own gives an object its controller.
func Own(object Map, kind, name string) {
	At(object, "metadata")["ownerReferences"] = List{Map{"apiVersion": apiVersions[kind], "kind": kind, "name": name,
		"controller": true}}
}

// Pod returns the first pod whose name starts with prefix, on a node if one is given. It adds one if there is none.
func (c *Cluster) Pod(namespace, prefix, node string) Map {
	for _, k := range c.keys("Pod") {
		if k.namespace == namespace && strings.HasPrefix(k.name, prefix) &&
			(node == "" || text(c.objects[k], "spec", "nodeName") == node) {
			return c.Object("Pod", k.namespace, k.name)
		}
	}
	if node == "" {
		node = c.Masters[0]
	}
	return c.Deploy(namespace, prefix, c.Ago(200), node)
}

// Daemon returns a node's machine config daemon.
func (c *Cluster) Daemon(node string) Map { return c.Pod(mcoNamespace, "machine-config-daemon", node) }

// Controller returns the pod of the machine config controller.
func (c *Cluster) Controller() Map { return c.Pod(mcoNamespace, "machine-config-controller", "") }

// OperatorPod returns the pod of an operator, in its own namespace.
func (c *Cluster) OperatorPod(operator string) Map {
	name := operator + "-operator"
	if operator == "kube-scheduler" {
		name = "openshift-" + name
	}
	return c.Pod("openshift-"+strings.TrimPrefix(operator, "openshift-")+"-operator", name, "")
}

// Crash puts a pod into CrashLoopBackOff. output is how its last instance's log ends.
func (c *Cluster) Crash(pod Map, since time.Time, exitCode int, reason, output string) {
	restarts, died := int(c.Now.Sub(since).Minutes()/5)+3, c.Ago(2)
	SetContainer(pod, restarts, Map{"waiting": Map{"reason": "CrashLoopBackOff",
		"message": "back-off 5m0s restarting failed container=" + containerOf(pod)}},
		Map{"exitCode": exitCode, "reason": reason, "startedAt": c.Ago(2.2), "finishedAt": died}, since)
	c.Write(pod, "previous", c.Ago(2.2), Klog("I", c.Ago(2.2), "Starting "+containerOf(pod)))
	if output != "" {
		c.Write(pod, "previous", died, output)
	}
	c.Emit(Event{About: pod, Reason: "BackOff", Message: "Back-off restarting failed container", Warning: true,
		At: since, Until: c.Ago(1), Count: 20 * restarts, Host: text(pod, "spec", "nodeName")})
}

// Hold keeps a pod's container from starting.
func Hold(pod Map, since time.Time, reason, message string) {
	At(pod, "status")["phase"] = "Pending"
	SetContainer(pod, 0, Map{"waiting": Map{"reason": reason, "message": message}}, nil, since)
}

// Unschedule takes a pod off its node, and has the scheduler refuse it.
func Unschedule(pod Map, since time.Time, message string) {
	delete(At(pod, "spec"), "nodeName")
	pod["status"] = Map{"phase": "Pending"}
	SetCondition(pod, "PodScheduled", "False", since, "Unschedulable", message)
}
