// Package demo builds made-up clusters in must-gather layout, with faults, for
// tests and for inquest demo. No name, address or hash in them is real.
package demo

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// A Cluster is objects and logs that a fault can change before they are written out.
type Cluster struct {
	Now              time.Time
	Version          string
	Masters, Workers []string
	// MasterPool and WorkerPool are the names of the two pools.
	MasterPool, WorkerPool string

	varied  bool // names differ from those of the incidents
	rng     *rand.Rand
	domain  string
	objects map[key]Map
	logs    map[string][]logLine
	extra   Files
	alerts  List
	// bootstrap is set for a cluster that never came up, of which there is only a log bundle.
	bootstrap *Bootstrap
	// changed is nil for a cluster that is written whole, and otherwise holds what to write.
	changed map[key]bool
}

type key struct{ kind, namespace, name string }

// apiVersions holds each kind's API version.
var apiVersions = func() map[string]string {
	table := map[string]string{}
	for version, kinds := range map[string]string{
		"v1":                                   "Pod Node Namespace Event Secret ConfigMap PersistentVolume PersistentVolumeClaim",
		"storage.k8s.io/v1":                    "StorageClass",
		"apps/v1":                              "Deployment ReplicaSet DaemonSet",
		"policy/v1":                            "PodDisruptionBudget",
		"certificates.k8s.io/v1":               "CertificateSigningRequest",
		"admissionregistration.k8s.io/v1":      "ValidatingWebhookConfiguration",
		"config.openshift.io/v1":               "ClusterOperator ClusterVersion Infrastructure Proxy",
		"operator.openshift.io/v1":             "Etcd KubeAPIServer KubeControllerManager KubeScheduler IngressController",
		"machineconfiguration.openshift.io/v1": "MachineConfig MachineConfigPool MachineConfigNode MachineOSBuild",
		"machine.openshift.io/v1beta1":         "Machine",
	} {
		for kind := range strings.FieldsSeq(kinds) {
			table[kind] = version
		}
	}
	return table
}()

// Ago returns the time that many minutes before the gather.
func (c *Cluster) Ago(minutes float64) time.Time {
	return c.Now.Add(-time.Duration(minutes * float64(time.Minute)))
}

// Object returns an object to change, creating it a day before the gather if it is not there.
func (c *Cluster) Object(kind, namespace, name string) Map {
	k := key{kind, namespace, name}
	if c.objects[k] == nil {
		meta := Map{"name": name, "uid": c.uid(), "creationTimestamp": c.Ago(24 * 60),
			"resourceVersion": fmt.Sprint(1000 + len(c.objects))}
		if namespace != "" {
			meta["namespace"] = namespace
		}
		c.objects[k] = Map{"apiVersion": apiVersions[kind], "kind": kind, "metadata": meta}
	}
	if c.changed != nil {
		c.changed[k], At(c.objects[k], "metadata")["resourceVersion"] = true, "999999999"
	}
	return c.objects[k]
}

// Create returns an object to change, and sets when it was created.
func (c *Cluster) Create(kind, namespace, name string, created time.Time) Map {
	object := c.Object(kind, namespace, name)
	At(object, "metadata")["creationTimestamp"] = created
	return object
}

// Drop removes every object of a kind.
func (c *Cluster) Drop(kind string) {
	maps.DeleteFunc(c.objects, func(k key, _ Map) bool { return k.kind == kind })
}

// Remove takes one object away.
func (c *Cluster) Remove(kind, namespace, name string) { delete(c.objects, key{kind, namespace, name}) }

// keys returns the objects of a kind, or of every kind, in a fixed order.
func (c *Cluster) keys(kind string) []key {
	var keys []key
	for k := range c.objects {
		if kind == "" || k.kind == kind {
			keys = append(keys, k)
		}
	}
	slices.SortFunc(keys, func(a, b key) int {
		return cmp.Or(strings.Compare(a.kind, b.kind), strings.Compare(a.namespace, b.namespace),
			strings.Compare(a.name, b.name))
	})
	return keys
}

func (c *Cluster) random(alphabet string, n int) string {
	out := make([]byte, n)
	for i := range out {
		out[i] = alphabet[c.rng.IntN(len(alphabet))]
	}
	return string(out)
}

func (c *Cluster) hash(n int) string   { return c.random("0123456789abcdef", n) }
func (c *Cluster) suffix(n int) string { return c.random("bcdfghjklmnpqrstvwxz2456789", n) }

func (c *Cluster) uid() string {
	return strings.Join([]string{c.hash(8), c.hash(4), c.hash(4), c.hash(4), c.hash(12)}, "-")
}

// pick returns the incident's own name, or in a varied cluster the other.
func (c *Cluster) pick(own, other string) string {
	if c.varied {
		return other
	}
	return own
}

func (c *Cluster) nodes() []string { return slices.Concat(c.Masters, c.Workers) }

func (c *Cluster) minor() (minor int) {
	_, _ = fmt.Sscanf(c.Version, "4.%d", &minor) // any other version counts as the oldest
	return minor
}

// degradedType is what the release calls the condition.
func (c *Cluster) degradedType() string {
	if c.minor() == 1 {
		return "Failing"
	}
	return "Degraded"
}
