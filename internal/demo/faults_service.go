package demo

import (
	"fmt"
	"time"
)

var serviceFaults = []Scenario{
	{Name: "cert-expired", Story: "A certificate expires while the cluster is switched off",
		Fault: func(c *Cluster) {
			c.Certificate("openshift-kube-apiserver", "aggregator-front-client", 30, -0.1)
			c.MakeUnavailable("openshift-apiserver", 130, "APIServices_Error",
				"APIServicesAvailable: x509: certificate has expired or is not yet valid")
		},
		LookAlike: func(c *Cluster) { c.Certificate("openshift-kube-apiserver", "aggregator-front-client-7", 30, -0.1) }},
	{Name: "cert-not-rotating", Story: "A certificate is long past its refresh time",
		Fault:     func(c *Cluster) { c.Certificate("openshift-kube-apiserver", "aggregator-front-client", 29, 1) },
		LookAlike: func(c *Cluster) { c.Certificate("openshift-kube-apiserver", "aggregator-front-client", 0.1, 0.4) }},
	{Name: "etcd-slow", Story: "Slow disks starve etcd, and authentication and the console follow", Fault: slowDisks,
		LookAlike: func(c *Cluster) {
			for _, when := range Spread(c.Ago(100), c.Ago(2), 200) {
				c.EtcdWarns(c.Masters[0], when, "apply request took too long", "took",
					time.Duration(100+c.rng.IntN(200))*time.Millisecond)
			}
		}},
	{
		Name:      "etcd-unhealthy",
		Story:     "An etcd member fails its health check",
		Fault:     func(c *Cluster) { checkEtcd(c, "https://"+address(1)+":2379") },
		LookAlike: func(c *Cluster) { checkEtcd(c, "unixs://"+address(1)+":0") },
	},
	{Name: "ingress-certificate", Story: "The default ingress certificate names a Secret that does not exist",
		Fault: func(c *Cluster) {
			useCertificate(c)
			c.Degrade("authentication", 42, "RouterCerts_NoRouterCertSecret",
				`RouterCertsDegraded: secret/v4-0-config-system-router-certs -n openshift-authentication: could not be retrieved`)
		},
		LookAlike: func(c *Cluster) { c.Object("Secret", "openshift-ingress", useCertificate(c)) }},
	{Name: "ingress-unreachable", Story: "The wildcard DNS record is gone, and three operators fail over it",
		Fault: loseWildcard,
		LookAlike: func(c *Cluster) {
			c.Log(c.OperatorPod("ingress"), "E", c.Ago(5), "error performing canary route check: context deadline exceeded")
		}},
	{Name: "pod-network", Story: "Pods on one node cannot get a network",
		Fault: func(c *Cluster) { FailSandboxes(c, 45) }, LookAlike: func(c *Cluster) { FailSandboxes(c, 3) }},
	{Name: "webhook-blocking", Story: "A dead admission webhook blocks an operator's writes",
		Fault: func(c *Cluster) {
			c.Degrade("monitoring", 33, "UpdatingConfigurationFailed",
				"reconciling ConfigMap failed: Internal error occurred: "+BreakWebhook(c, "Fail"))
		}, LookAlike: func(c *Cluster) { BreakWebhook(c, "Ignore") }},
	{Name: "alert-firing", Story: "A volume is about to fill up",
		Fault: func(c *Cluster) { fillVolume(c, "firing") }, LookAlike: func(c *Cluster) { fillVolume(c, "pending") }},
	{Name: "gather-incomplete", Story: "The collector times out before it is done",
		Fault: func(c *Cluster) {
			c.extra["must-gather.logs"] = []byte("[must-gather] OUT gather never finished: timed out waiting for the " +
				"condition\n")
		},
		LookAlike: func(c *Cluster) {
			c.extra["must-gather.logs"] = []byte("[must-gather] OUT downloading gather output\n" +
				"clusteroperator/monitoring is progressing: no space left on device\n")
			c.extra["nodes/"+c.Workers[0]+"/podresources.json"] = []byte("Error: the socket cannot be reached\n")
			c.extra["namespaces/openshift-dns/pods/dns-x/dns/dns/logs/previous.log"] = nil
		}},
}

// FailRoutes makes authentication and the console fail to reach their routes.
func (c *Cluster) FailRoutes(minutes float64, cause string) {
	c.MakeUnavailable(
		"authentication",
		minutes,
		"OAuthServerRouteEndpointAccessibleController_EndpointUnavailable",
		fmt.Sprintf(
			`OAuthServerRouteEndpointAccessibleControllerAvailable: Get "https://oauth-openshift.apps.%s/healthz": %s`,
			c.domain,
			cause,
		),
	)
	c.MakeUnavailable("console", minutes-1, "RouteHealth_FailedGet",
		fmt.Sprintf(`RouteHealthAvailable: Get "https://console.apps.%s": %s`, c.domain, cause))
}

func slowDisks(c *Cluster) {
	for i, when := range Spread(c.Ago(80), c.Ago(1), 41) {
		c.EtcdWarns(c.Masters[0], when, "leader failed to send out heartbeat on time; took too long, leader is "+
			"overloaded likely from slow disk",
			"exceeded-duration", time.Second+time.Duration(i)*100*time.Millisecond)
		if i%4 == 0 {
			c.EtcdWarns(c.Masters[1], when, "slow fdatasync", "took", 2*time.Second+time.Duration(i)*50*time.Millisecond)
		}
	}
	c.FailRoutes(30, "context deadline exceeded")
}

func checkEtcd(c *Cluster, failing string) {
	c.SetJSON("etcd_info/endpoint_health.json", List{
		Map{"endpoint": "https://" + address(0) + ":2379", "health": true}, Map{"endpoint": failing, "health": false,
			"error": "context deadline exceeded"},
	})
}

func useCertificate(c *Cluster) string {
	At(c.Object("IngressController", "openshift-ingress-operator", "default"),
		"spec defaultCertificate")["name"] = "wildcard-2023"
	return "wildcard-2023"
}

func loseWildcard(c *Cluster) {
	c.Degrade(
		"ingress",
		36,
		"IngressDegraded",
		`The "default" ingress controller reports Degraded=True: CanaryChecksSucceeding=False `+
			"(CanaryChecksRepetitiveFailures: Canary route checks for the default ingress controller are failing)",
	)
	c.FailRoutes(38, "dial tcp: lookup: no such host")
}

// FailSandboxes keeps a pod on the last worker from getting a network.
func FailSandboxes(c *Cluster, minutes float64) {
	pod := c.Deploy("openshift-dns", "dns-probe", c.Ago(minutes), c.Workers[2])
	Hold(pod, c.Ago(minutes), "ContainerCreating", "")
	c.Emit(Event{
		About:   pod,
		Reason:  "FailedCreatePodSandBox",
		Warning: true,
		At:      c.Ago(minutes),
		Until:   c.Ago(1),
		Count:   18,
		Host:    c.Workers[2],
		Message: `Failed to create pod sandbox: error adding pod to CNI network "multus-cni-network": timed out waiting for OVS port binding`,
	})
}

// BreakWebhook returns the error that callers get.
func BreakWebhook(c *Cluster, policy string) string {
	c.Object("ValidatingWebhookConfiguration", "", "policy-engine")["webhooks"] = List{
		Map{
			"name":          "validate.policy.example.com",
			"failurePolicy": policy,
			"clientConfig":  Map{"service": Map{"namespace": "policy", "name": "engine"}},
		},
	}
	failure := `failed calling webhook "validate.policy.example.com": Post "https://engine.policy.svc:443/validate": no endpoints available for service "engine"`
	for _, when := range Spread(c.Ago(35), c.Ago(1), 20) {
		c.Log(c.StaticPod("kube-apiserver", c.Masters[1]), "E", when, failure)
	}
	return failure
}

func fillVolume(c *Cluster, state string) {
	c.Alert("KubePersistentVolumeFillingUp", "critical", state, c.Ago(20), Map{"namespace": "openshift-monitoring"},
		"The volume metrics-db has 2% of its space left.")
}
