package demo

import (
	"fmt"
	"time"
)

var incidents = []Scenario{
	{
		Name:      "write-loop",
		Incident:  "A",
		Version:   "4.19.9",
		Story:     "Two controllers fight over certificates during an update",
		Fault:     certificateFight,
		LookAlike: oneRotation,
	},
	{
		Name:     "false-alarm",
		Incident: "B",
		Version:  "4.1.0",
		Story:    "An operator says that 0 nodes are failing, and calls it a failure",
		Fault:    zeroNodesFailing,
		LookAlike: func(c *Cluster) {
			SetCondition(c.Object("ClusterOperator", "", "kube-scheduler"), "Failing", "False", c.Ago(30), "AsExpected",
				"NodeInstallerFailing: 0 nodes are failing on revision 2")
		},
	},
	{
		Name:      "stale-machineconfig",
		Incident:  "C",
		Version:   "4.12.2",
		Story:     "A leftover MachineConfig blocks an update",
		Fault:     leftoverConfig,
		LookAlike: unfinishedPool,
	},
	{
		Name:      "missing-config-field",
		Incident:  "D",
		Version:   "4.1.0",
		Story:     "A missing field crashes the operator that rotates certificates",
		Fault:     missingField,
		LookAlike: dropInternalURI,
	},
	{
		Name:     "managed-fields",
		Incident: "E",
		Version:  "4.8.2",
		Story:    "The API server logs SHOULD NOT HAPPEN over approved certificate requests",
		Fault:    doubleApproval,
		LookAlike: func(c *Cluster) {
			c.Log(c.StaticPod("kube-apiserver", c.Masters[0]), "W", c.Ago(20),
				"Dropping managedFields of a request that is too large")
		},
	},
}

const conflict = "Operation cannot be fulfilled on secrets %q: the object has been modified; please apply your " +
	"changes to the latest version and try again"

func certificateFight(c *Cluster) {
	c.Update(c.NextVersion(), 14, "kube-apiserver")
	victim := c.pick("kube-scheduler", "kube-controller-manager")
	synced := c.pick("kube-scheduler-client-cert-key", "client-pair-"+c.suffix(4))
	from, to := c.Ago(9), c.Ago(5)
	sidecar := c.AddPod("openshift-kube-apiserver", "kube-apiserver-cert-regeneration-"+c.Masters[0],
		"cert-regeneration-controller", c.Masters[0], c.Ago(200))
	for i, target := range []Map{
		c.Certificate("openshift-config-managed", c.pick("kube-controller-manager-client-cert-key",
			"other-pair-"+c.suffix(4)), 5, 25),
		c.Certificate("openshift-config-managed", synced, 5, 25),
		c.Object("ConfigMap", "openshift-kube-apiserver-operator", c.pick("node-system-admin-ca", "admin-bundle")),
	} {
		kind := target["kind"].(string)
		e := Event{Reason: kind + "Updated", At: from, Until: to, Count: 48 - 7*i,
			Message: fmt.Sprintf("Updated %s/%s -n %s because it changed", kind, NameOf(target),
				text(target, "metadata", "namespace"))}
		e.About, e.Sender = c.Object("Namespace", "", "openshift-kube-apiserver"), sidecar
		c.Emit(e)
		e.About, e.Sender, e.Count = c.Deployment("kube-apiserver"), c.OperatorPod("kube-apiserver"), e.Count-3
		c.Emit(e)
	}
	c.Certificate("openshift-"+victim, synced, 5, 25)
	healthy := "NodeControllerDegraded: All master nodes are ready"
	troubled := healthy + "\nResourceSyncControllerDegraded: " + fmt.Sprintf(conflict, synced)
	flip := c.statusEvent(victim, from.Add(2*time.Second),
		fmt.Sprintf("Degraded message changed from %q to %q", healthy, troubled))
	flip.Until, flip.Count = to, 46
	c.Emit(flip)
	flip.At = from.Add(3 * time.Second)
	flip.Message = c.statusEvent(victim, from, fmt.Sprintf("Degraded message changed from %q to %q", troubled,
		healthy)).Message
	c.Emit(flip)
	c.Emit(Event{
		About:   c.Deployment(victim),
		Sender:  c.OperatorPod(victim),
		Reason:  "SecretUpdateFailed",
		Warning: true,
		At:      from.Add(time.Second),
		Until:   to,
		Count:   79,
		Message: fmt.Sprintf("Failed to update Secret/%s -n openshift-%s: "+conflict, synced, victim, synced),
	})
}

// AuditCertificateFight adds the audit records of incident A's writers.
func (c *Cluster) AuditCertificateFight() {
	secret := c.Object("Secret", "openshift-config-managed", "kube-scheduler-client-cert-key")
	for i, when := range Spread(c.Ago(9), c.Ago(5), 40) {
		c.Audit(when, "system:serviceaccount:openshift-kube-apiserver-operator:kube-apiserver-operator",
			"cluster-kube-apiserver-operator/v4.20",
			"update", secret, 200)
		c.Audit(when.Add(time.Second), "system:serviceaccount:openshift-kube-apiserver:localhost-recovery-client",
			"cert-regeneration-controller/v4.19", "update", secret, 200+209*(i%4/3))
		c.Audit(when.Add(2*time.Second), "system:kube-scheduler", "kube-scheduler/v1.32", "get", secret, 200)
	}
}

func oneRotation(c *Cluster) {
	for _, name := range []string{"kubelet-client", "aggregator-client", "service-network-serving-certkey"} {
		for i, e := range []Event{
			{Reason: "TargetUpdateRequired", Message: fmt.Sprintf(`%q in "openshift-kube-apiserver" requires a new target cert/key pair: past its refresh time`, name)},
			{Reason: "SecretUpdated", Message: "Updated Secret/" + name + " -n openshift-kube-apiserver because it changed",
				Count: 2},
			{Reason: "SecretUpdateFailed", Warning: true,
				Message: fmt.Sprintf("Failed to update Secret/%s -n openshift-kube-apiserver: "+conflict, name, name)},
		} {
			e.About, e.Sender, e.At = c.Deployment("kube-apiserver"), c.OperatorPod("kube-apiserver"), c.Ago(20-float64(i)/10)
			c.Emit(e)
		}
	}
}

func zeroNodesFailing(c *Cluster) {
	operator := c.pick("kube-scheduler", "kube-controller-manager")
	c.RollOut(operator, c.Ago(50))
	c.Degrade(operator, 48, "NodeInstallerFailing",
		"NodeInstallerFailing: 0 nodes are failing on revision 1:\nNodeInstallerFailing: ")
}

func leftoverConfig(c *Cluster) {
	old := text(c.Object("MachineConfig", "", "00-"+c.MasterPool), "metadata annotations",
		mcoPrefix+"generated-by-controller-version")
	c.Update(c.NextVersion(), 160, "machine-config")
	c.updatePools(115)
	current := text(c.Object("MachineConfig", "", "00-"+c.MasterPool), "metadata annotations",
		mcoPrefix+"generated-by-controller-version")
	for _, pool := range []string{c.MasterPool, c.WorkerPool} {
		name := c.pick("97-", "98-") + pool + "-generated-kubelet"
		c.MachineConfig(name, pool, old, "cgroupDriver: systemd\n")
		for _, side := range []string{"spec configuration", "status configuration"} {
			object := c.Object("MachineConfigPool", "", pool)
			At(object, side)["source"] = append(ListAt(object, side, "source"), Map{"name": name})
		}
	}
	message := fmt.Sprintf(
		"Unable to apply %s: error during syncRequiredMachineConfigPools: [timed out waiting for the condition, pool %s "+
			"has not progressed to latest "+
			"configuration: controller version mismatch for %s expected %s has %s: all 3 nodes are at latest "+
			"configuration %s, retrying]",
		c.Version,
		c.MasterPool,
		c.pick("97-", "98-")+c.MasterPool+"-generated-kubelet",
		current,
		old,
		text(c.Object("MachineConfigPool", "", c.MasterPool), "status configuration", "name"),
	)
	c.Degrade("machine-config", 78, "RequiredPoolsFailed", message)
	for _, when := range Spread(c.Ago(78), c.Ago(2), 16) {
		c.Log(c.OperatorPod("machine-config"), "E", when, message)
	}
	c.FailOn("machine-config", 76)
}

// unfinishedPool is a rollout in progress, whose old rendered config fails the same check.
func unfinishedPool(c *Cluster) {
	pool := c.Object("MachineConfigPool", "", c.MasterPool)
	before := text(pool, "status configuration", "name")
	old, current := text(c.Object("MachineConfig", "", before), "metadata annotations",
		mcoPrefix+"generated-by-controller-version"), c.hash(40)
	c.Update(c.NextVersion(), 65, "machine-config")
	config := c.Render(c.MasterPool, current, 20)
	c.Render(c.WorkerPool, current, 20)
	c.UpdateNode(c.Masters[0], config, 19)
	c.StartNode(c.Masters[1], config, 4)
	c.Degrade(
		"machine-config",
		5,
		"RequiredPoolsFailed",
		fmt.Sprintf("Unable to apply %s: pool %s has not progressed to latest configuration: controller version mismatch "+
			"for %s expected %s has %s: 1 (ready 1) out of 3 nodes are updating to latest configuration %s, retrying", c.Version, c.MasterPool, before, current, old, config),
	)
}

func dropInternalURI(c *Cluster) {
	delete(At(c.Object("Infrastructure", "", "cluster"), "status"), "apiServerInternalURI")
}

// Stack is a Go panic in a function of a made-up source tree.
func Stack(value, function string) string {
	return "panic: " + value + " [recovered]\n\tpanic: " + value + `

goroutine 412 [running]:
example.com/operator/vendor/k8s.io/apimachinery/pkg/util/runtime.HandleCrash(0x0, 0x0, 0x0)
	/src/vendor/k8s.io/apimachinery/pkg/util/runtime/runtime.go:58 +0x108
panic(0x1b8e0a0, 0x33d1c50)
	/usr/lib/go/src/runtime/panic.go:513 +0x1b9
example.com/operator/pkg/` + function + `(0xc000a4c000, 0x0, 0x0)
	/src/pkg/controller.go:21 +0x21c
created by example.com/operator/pkg/start.Run
	/src/pkg/start/run.go:88 +0x3f1`
}

func missingField(c *Cluster) {
	dropInternalURI(c)
	c.Crash(c.OperatorPod("kube-apiserver"), c.Ago(170), 2, "Error",
		Stack("runtime error: slice bounds out of range",
			"certrotationcontroller.(*CertRotationController).syncInternalLoadBalancerHostnames"))
}

func doubleApproval(c *Cluster) {
	for i, when := range Spread(c.Ago(90), c.Ago(40), 5) {
		c.Log(
			c.StaticPod("kube-apiserver", c.Masters[i%2]),
			"E",
			when,
			`"[SHOULD NOT HAPPEN] failed to update managedFields" err="failed to convert new object `+
				`(certificates.k8s.io/v1, Kind=CertificateSigningRequest) to smd typed: .status.conditions: duplicate entries for key [type=\"Approved\"]" VersionKind="/, Kind="`,
		)
	}
	approved := Map{"type": "Approved", "status": "True", "reason": "NodeCSRApprove", "lastUpdateTime": c.Ago(40)}
	At(c.ServingRequest(c.Workers[0], 41), "status")["conditions"] = List{approved, approved}
}
