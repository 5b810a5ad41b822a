package demo

import (
	"crypto/ed25519"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

const (
	mcoNamespace = "openshift-machine-config-operator"
	mcoPrefix    = "machineconfiguration.openshift.io/"
	day          = 24 * 60 // minutes
	// The minutes before the gather at which the install began, and the last update.
	installed, updated = 40 * day, 420
)

// updateOrder lists the operators as an update reaches them.
var updateOrder = []string{
	"etcd",
	"kube-apiserver",
	"kube-controller-manager",
	"kube-scheduler",
	"machine-api",
	"openshift-apiserver",
	"authentication",
	"console",
	"image-registry",
	"ingress",
	"marketplace",
	"monitoring",
	"network",
	"dns",
	"machine-config",
}

var staticPodKinds = map[string]string{
	"etcd":                    "Etcd",
	"kube-apiserver":          "KubeAPIServer",
	"kube-controller-manager": "KubeControllerManager",
	"kube-scheduler":          "KubeScheduler",
}

func newCluster(seed uint64) *Cluster {
	return &Cluster{
		rng: rand.New(
			rand.NewPCG(seed, 1),
		),
		varied:     seed != 0,
		MasterPool: "master",
		WorkerPool: "worker",
		domain:     "demo.example.com",
		objects:    map[key]Map{},
		logs:       map[string][]logLine{},
		extra:      Files{},
	}
}

// New builds a healthy cluster: an install, an update to version some hours before
// the gather, its pool rollout, and the usual noise. Seed 0 gives plain names; any
// other changes names, hashes and times.
func New(seed uint64, version string) *Cluster {
	c := newCluster(seed)
	c.Version, c.Now = version, time.Date(2023, 2, 9, 6, 41, 0, 0, time.UTC)
	if c.varied {
		c.Now = c.Now.Add(time.Duration(c.rng.IntN(900*day*60)) * time.Second)
		c.MasterPool, c.WorkerPool = "control-"+c.suffix(3), "compute-"+c.suffix(3)
	}
	for i := range 3 {
		c.Masters = append(c.Masters, c.pick(fmt.Sprint("master-", i), fmt.Sprintf("cp%d-%s.%s", i, c.suffix(4), c.domain)))
		c.Workers = append(c.Workers, c.pick(fmt.Sprint("worker-", i), fmt.Sprintf("app%d-%s.%s", i, c.suffix(4), c.domain)))
	}
	c.SetFile("version", "openshift/must-gather\nmade-up\n")
	c.addNodes()
	c.addOperators()
	c.addCertificates()
	c.install()
	c.Version = version[:strings.LastIndexByte(version, '.')] + ".0-rc.1"
	c.addHistory(c.Ago(installed), c.Ago(installed-35))
	c.Update(version, updated, "")
	c.addNoise()
	return c
}

func (c *Cluster) addNodes() {
	for i, name := range c.nodes() {
		node, role := c.Create("Node", "", name, c.Ago(installed-5)), "master"
		if i >= len(c.Masters) {
			role = "worker"
		}
		At(node, "metadata labels")["node-role.kubernetes.io/"+role] = ""
		At(node, "status")["addresses"] = List{Map{"type": "InternalIP", "address": address(i)}}
		At(node, "status nodeInfo")["kubeletVersion"] = fmt.Sprintf("v1.%d.4", c.minor()+13)
		for _, pressure := range []string{"Memory", "Disk", "PID"} {
			SetCondition(node, pressure+"Pressure", "False", c.Ago(installed-5), "", "")
		}
		SetCondition(node, "Ready", "True", c.Ago(installed-8), "KubeletReady", "kubelet is posting ready status")
		Own(c.AddPod(mcoNamespace, "machine-config-daemon-"+c.suffix(5), "machine-config-daemon", name, c.Ago(updated)),
			"DaemonSet", "machine-config-daemon")
	}
	for _, pool := range [][2]string{{c.MasterPool, "master"}, {c.WorkerPool, "worker"}} {
		object := c.Create("MachineConfigPool", "", pool[0], c.Ago(installed-5))
		At(object, "spec nodeSelector matchLabels")["node-role.kubernetes.io/"+pool[1]] = ""
		At(object, "spec")["paused"] = false
		for _, kind := range []string{"Degraded", "NodeDegraded", "RenderDegraded"} {
			SetCondition(object, kind, "False", c.Ago(installed-6), "", "")
		}
	}
}

func address(node int) string { return fmt.Sprint("192.0.2.", 10+node) }

func (c *Cluster) addOperators() {
	for _, name := range updateOrder {
		home := "openshift-" + strings.TrimPrefix(name, "openshift-")
		co := c.Create("ClusterOperator", "", name, c.Ago(installed-1))
		At(co, "status")["relatedObjects"] = List{
			Map{"group": "", "resource": "namespaces", "name": home}, Map{"group": "", "resource": "namespaces",
				"name": home + "-operator"},
			Map{"group": "", "resource": "namespaces", "name": "openshift-config"},
		}
		SetCondition(co, "Available", "True", c.Ago(installed-25), "AsExpected", "")
		SetCondition(co, c.degradedType(), "False", c.Ago(installed-25), "AsExpected", "")
		c.OperatorPod(name)
	}
	c.Deploy(mcoNamespace, "machine-config-controller", c.Ago(updated), c.Masters[1])
	c.Deploy("openshift-cluster-machine-approver", "machine-approver", c.Ago(updated), c.Masters[2])
	c.Deploy("openshift-ingress", "router-default", c.Ago(300), c.Workers[0], c.Workers[1])
	c.Deploy("openshift-image-registry", "image-registry", c.Ago(300), c.Workers[0])
	c.Object("IngressController", "openshift-ingress-operator", "default")["spec"] = Map{"replicas": 2}
	c.Object("Secret", "openshift-ingress", "router-certs-default")["type"] = "kubernetes.io/tls"
	c.Create("Infrastructure", "", "cluster", c.Ago(installed))["status"] = Map{
		"infrastructureName": "demo-" + c.suffix(5), "platform": "AWS",
		"apiServerURL": "https://api." + c.domain + ":6443", "apiServerInternalURI": "https://api-int." + c.domain + ":6443",
	}
	At(c.Create("ClusterVersion", "", "version", c.Ago(installed)), "spec")["clusterID"] = c.uid()
}

// StaticPod returns an operator's operand on a master.
func (c *Cluster) StaticPod(operator, node string) Map {
	name := operator + "-" + node
	if operator == "kube-scheduler" {
		name = "openshift-" + name
	}
	if k := (key{"Pod", "openshift-" + operator, name}); c.objects[k] != nil {
		return c.Object(k.kind, k.namespace, k.name)
	}
	return c.AddPod("openshift-"+operator, name, operator, node, c.Ago(installed-10))
}

// Certificate adds a Secret that an operator rotates. Its life is given in days around the gather.
func (c *Cluster) Certificate(namespace, name string, age, left float64) Map {
	secret := c.Create("Secret", namespace, name, c.Ago(installed-5))
	const prefix = "auth.openshift.io/certificate-"
	At(secret, "metadata")["annotations"] = Map{
		prefix + "not-before": c.Ago(age * day),
		prefix + "not-after":  c.Ago(-left * day),
		prefix + "issuer":     "kube-apiserver-signer",
	}
	secret["type"], secret["data"] = "kubernetes.io/tls", Map{
		"tls.key": base64.StdEncoding.EncodeToString([]byte("1679 bytes long")),
	}
	return secret
}

// SuppliedCertificate adds a Secret with a certificate that no operator rotates, and that had a year to live.
func (c *Cluster) SuppliedCertificate(namespace, name string, notAfter time.Time) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1),
		Subject:      pkix.Name{CommonName: name},
		NotBefore:    notAfter.AddDate(-1, 0, 0),
		NotAfter:     notAfter,
	}
	der, _ := x509.CreateCertificate(nil, template, template, key.Public(), key) // the template and the key are valid
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	secret := c.Object("Secret", namespace, name)
	secret["type"], secret["data"] = "kubernetes.io/tls", Map{"tls.crt": base64.StdEncoding.EncodeToString(text)}
}

func (c *Cluster) addCertificates() {
	c.Certificate("openshift-kube-apiserver", "internal-loadbalancer-serving-certkey", 4, 26)
	c.Certificate("openshift-kube-apiserver", "kubelet-client", 6, 24)
	c.Certificate("openshift-kube-apiserver", "kubelet-client-2", 36, -6)
	c.Certificate("openshift-kube-apiserver-operator", "loadbalancer-serving-signer", 40, 3610)
	c.Certificate("openshift-config-managed", "kube-scheduler-client-cert-key", 5, 25)
}

// install leaves in the operators' logs the noise that every install makes.
func (c *Cluster) install() {
	for _, name := range slices.Sorted(maps.Keys(staticPodKinds)) {
		c.Emit(Event{
			About:   c.Deployment(name),
			Sender:  c.OperatorPod(name),
			Reason:  "RequiredInstallerResourcesMissing",
			Warning: true,
			Message: "configmaps: config-0, secrets: serving-cert-0",
			At:      c.Ago(installed - 3),
			Until:   c.Ago(installed - 9),
			Count:   25,
		})
		c.StatusChanged(name, c.Ago(installed-25), `Available changed from False to True ("")`)
		c.RollOut(name, c.Ago(installed-20))
	}
}

// Deployment returns an operator's Deployment.
func (c *Cluster) Deployment(operator string) Map {
	pod := c.OperatorPod(operator)
	return c.Object("Deployment", text(pod, "metadata", "namespace"), containerOf(pod))
}

// StatusChanged emits an operator's OperatorStatusChanged event.
func (c *Cluster) StatusChanged(operator string, when time.Time, clauses string) {
	c.Emit(c.statusEvent(operator, when, clauses))
}

func (c *Cluster) statusEvent(operator string, when time.Time, clauses string) Event {
	return Event{About: c.Deployment(operator), Sender: c.OperatorPod(operator), Reason: "OperatorStatusChanged", At: when,
		Message: "Status for clusteroperator/" + operator + " changed: " + clauses}
}

// Degrade makes an operator Degraded since some minutes before the gather.
func (c *Cluster) Degrade(operator string, minutes float64, reason, message string) {
	SetCondition(c.Object("ClusterOperator", "", operator), c.degradedType(), "True", c.Ago(minutes), reason, message)
	c.StatusChanged(operator, c.Ago(minutes), fmt.Sprintf("%s changed from False to True (%q)", c.degradedType(), message))
}

// MakeUnavailable makes an operator unavailable since some minutes before the gather.
func (c *Cluster) MakeUnavailable(operator string, minutes float64, reason, message string) {
	SetCondition(c.Object("ClusterOperator", "", operator), "Available", "False", c.Ago(minutes), reason, message)
	c.StatusChanged(operator, c.Ago(minutes), fmt.Sprintf("Available changed from True to False (%q)", message))
}

func (c *Cluster) addNoise() {
	for _, node := range c.Masters {
		for _, when := range Spread(c.Ago(170), c.Ago(1), 30) {
			c.Journal(node, "kubelet", when, Klog("I", when, "SyncLoop (PLEG): event for pod "+c.uid()))
			c.Log(c.StaticPod("kube-apiserver", node), "I", when,
				"Trace["+fmt.Sprint(c.rng.IntN(1e9))+"]: list of configmaps took 512ms")
		}
		for _, when := range Spread(c.Ago(float64(100+c.rng.IntN(60))), c.Ago(float64(5+c.rng.IntN(30))), 4) {
			c.EtcdWarns(node, when, "apply request took too long", "took", time.Duration(100+c.rng.IntN(150))*time.Millisecond)
			c.Journal(node, "kubelet", when, Klog("E", when,
				fmt.Sprintf("ContainerStatus from runtime service failed: container %q not found", c.hash(64))))
		}
	}
	for _, node := range c.nodes() {
		c.Log(c.Daemon(node), "I", c.Ago(30), "Certificate was synced from controllerconfig")
	}
	for _, when := range Spread(c.Ago(165), c.Ago(15), 6) {
		pod := c.AddPod("openshift-marketplace", "catalog-refresh-"+c.suffix(5), "refresh", c.Workers[1], when)
		c.Emit(Event{About: pod, Reason: "Started", Message: "Started container refresh", At: when, Host: c.Workers[1]})
		At(pod, "status")["phase"] = "Succeeded"
		SetContainer(pod, 0,
			Map{"terminated": Map{"exitCode": 0, "reason": "Completed", "startedAt": when,
				"finishedAt": when.Add(20 * time.Second)}}, nil, when)
	}
	c.Alert("Watchdog", "none", "firing", c.Ago(300), Map{}, "This alert always fires, to show that alerting works.")
}

// EtcdWarns adds a warning with a duration to the log of a master's etcd.
func (c *Cluster) EtcdWarns(node string, when time.Time, message, field string, delay time.Duration) {
	pod := c.StaticPod("etcd", node)
	At(pod, "spec")["containers"] = List{Map{"name": "etcd"}}
	c.Write(pod, "current", when,
		fmt.Sprintf(`{"level":"warn","ts":%q,"caller":"etcdserver/util.go:166","msg":%q,%q:%q}`,
			when.UTC().Format(time.RFC3339Nano), message, field, delay))
}
