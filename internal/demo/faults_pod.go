package demo

import "fmt"

var podFaults = []Scenario{
	{Name: "crash-loop", Story: "The console crashes on a bad setting",
		Fault: func(c *Cluster) {
			c.Crash(c.Deploy("openshift-console", "downloads-proxy", c.Ago(62), c.Masters[0]), c.Ago(60), 255, "Error",
				Klog("F", c.Ago(2), `failed to load config: "open /var/config/logo.png: no such file or directory"`))
			c.Degrade("console", 55, "Deployment_InsufficientReplicas",
				"DeploymentDegraded: 0 replicas are available for the downloads-proxy deployment")
		},
		LookAlike: func(c *Cluster) {
			pod := c.OperatorPod("ingress")
			SetContainer(pod, 5, Map{"running": Map{"startedAt": c.Ago(100)}},
				Map{"exitCode": 255, "reason": "Error", "startedAt": c.Ago(103), "finishedAt": c.Ago(101)}, c.Ago(100))
			c.Write(pod, "previous", c.Ago(101), Klog("F", c.Ago(101), "leaderelection lost"))
		}},
	{Name: "panic", Story: "An operator dereferences nil in a loop",
		Fault: func(c *Cluster) {
			c.Crash(c.OperatorPod("dns"), c.Ago(45), 2, "Error",
				Stack("runtime error: invalid memory address or nil pointer dereference",
					"resolver.(*Reconciler).ensureForwarders"))
		},
		LookAlike: func(c *Cluster) {
			c.Log(c.OperatorPod("dns"), "E", c.Ago(4),
				"Observed a panic: "+Stack("killing connection because serving request timed out",
					"server.(*Handler).ServeHTTP")[len("panic: "):])
		}},
	{Name: "oom-killed", Story: "A container outgrows its memory limit",
		Fault: func(c *Cluster) {
			pod := c.Deploy("openshift-monitoring", "metrics-cache", c.Ago(90), c.Workers[1])
			At(ListAt(pod, "spec", "containers")[0].(Map), "resources limits")["memory"] = "256Mi"
			c.Crash(pod, c.Ago(70), 137, "OOMKilled", "")
		},
		LookAlike: func(c *Cluster) {
			SetContainer(c.Deploy("openshift-monitoring", "metrics-cache", c.Ago(9*day), c.Workers[1]), 1,
				Map{"running": Map{"startedAt": c.Ago(2 * day)}},
				Map{"exitCode": 137, "reason": "OOMKilled", "startedAt": c.Ago(9 * day),
					"finishedAt": c.Ago(2 * day)}, c.Ago(2*day))
		}},
	{Name: "image-pull", Story: "A registry refuses the cluster's credentials",
		Fault:     func(c *Cluster) { failPull(c, "openshift-dns", "dns-forwarder") },
		LookAlike: func(c *Cluster) { failPull(c, "openshift-marketplace", "community-catalog") }},
	{Name: "unschedulable", Story: "A pod waits for a volume that is never bound",
		Fault: func(c *Cluster) {
			Unschedule(c.Deploy("openshift-monitoring", "metrics-store", c.Ago(50), c.Workers[0]), c.Ago(50),
				"0/6 nodes are available: 6 pod has unbound immediate PersistentVolumeClaims.")
		},
		LookAlike: func(c *Cluster) {
			c.StartNode(c.Workers[0], c.Render(c.WorkerPool, "", 14), 13)
			Unschedule(c.Pod("openshift-ingress", "router-default", ""), c.Ago(12),
				"0/6 nodes are available: 1 node(s) were unschedulable, 2 node(s) didn't match pod anti-affinity rules.")
		}},
	{Name: "scc-mismatch", Story: "A vendor's SCC captures a platform pod",
		Fault: func(c *Cluster) {
			Hold(admit(c, "vendor-agent"), c.Ago(40), "CreateContainerConfigError",
				"container has runAsNonRoot and image will run as root")
		}, LookAlike: func(c *Cluster) { admit(c, "privileged") }},
	{Name: "lasting-error", Story: "A ready pod cannot write, as its root file system is read-only",
		Fault:     func(c *Cluster) { failWrites(c, 1) },
		LookAlike: func(c *Cluster) { failWrites(c, 60) }},
	{Name: "call-blocked", Story: "A network policy shuts a ready pod off from its database",
		Fault:     func(c *Cluster) { blockCalls(c, 1) },
		LookAlike: func(c *Cluster) { blockCalls(c, 60) }},
	{Name: "eviction-refused", Story: "A budget holds up a drain by hand",
		Fault:     func(c *Cluster) { drainByHand(c, 1) },
		LookAlike: func(c *Cluster) { drainByHand(c, 0) }},
}

// keepFailing has a pod log an error for 20 minutes, until some minutes before the gather.
func keepFailing(c *Cluster, pod Map, until float64, message string) {
	for _, when := range Spread(c.Ago(until+20), c.Ago(until), 20) {
		c.Log(pod, "E", when, message)
	}
}

func failWrites(c *Cluster, until float64) {
	pod := c.Deploy("shop", "uploads", c.Ago(90), c.Workers[0])
	At(ListAt(pod, "spec", "containers")[0].(Map), "securityContext")["readOnlyRootFilesystem"] = true
	At(c.Object("Deployment", "shop", "uploads"), "spec template")["spec"] = pod["spec"]
	keepFailing(c, pod, until, "cannot save the upload: open /var/uploads/a: read-only file system")
}

func blockCalls(c *Cluster, until float64) {
	c.Deploy("shop", "db", c.Ago(90), c.Workers[1])
	service, policy := c.Object("Service", "shop", "db"), c.Object("NetworkPolicy", "shop", "closed")
	service["apiVersion"], service["spec"] = "v1", Map{"selector": Map{"app": "db"}, "ports": List{Map{"port": 5432}}}
	policy["apiVersion"] = "networking.k8s.io/v1"
	policy["spec"] = Map{"podSelector": Map{"matchLabels": Map{"app": "db"}}, "policyTypes": List{"Ingress"}}
	keepFailing(c, c.Deploy("shop", "orders", c.Ago(90), c.Workers[0]), until, "query failed: dial tcp db.shop.svc:5432: i/o timeout")
}

// drainByHand cordons the node of a workload's only pod, whose budget wants some available.
func drainByHand(c *Cluster, minAvailable int) {
	c.Deploy("shop", "orders", c.Ago(90), c.Workers[0])
	budget, node := c.Object("PodDisruptionBudget", "shop", "orders"), c.Object("Node", "", c.Workers[0])
	budget["spec"] = Map{"minAvailable": minAvailable, "selector": Map{"matchLabels": Map{"app": "orders"}}}
	budget["status"] = Map{"currentHealthy": 1, "desiredHealthy": minAvailable, "expectedPods": 1, "disruptionsAllowed": 1 - minAvailable}
	At(node, "spec")["unschedulable"] = true
	At(node, "metadata")["managedFields"] = List{Map{"manager": "oc", "operation": "Update", "time": c.Ago(20),
		"fieldsV1": Map{"f:spec": Map{"f:unschedulable": Map{}}}}}
}

func failPull(c *Cluster, namespace, name string) {
	pod, image := c.Deploy(namespace, name, c.Ago(40), c.Workers[0]), "registry.example/"+name+":v1"
	Hold(pod, c.Ago(40), "ImagePullBackOff", fmt.Sprintf("Back-off pulling image %q", image))
	c.Emit(Event{About: pod, Reason: "Failed", Warning: true, At: c.Ago(40), Until: c.Ago(3), Count: 9, Host: c.Workers[0],
		Message: fmt.Sprintf("Failed to pull image %q: reading manifest: unauthorized: authentication required", image)})
}

func admit(c *Cluster, scc string) Map {
	pod := c.Deploy("openshift-authentication", "login-helper", c.Ago(40), c.Masters[1])
	At(pod, "metadata annotations")["openshift.io/scc"] = scc
	return pod
}
