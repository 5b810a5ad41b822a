// Package sketch writes objects of any kind into a made-up cluster, from a few lines of YAML. It is for tests.
//
// A sketch is a mapping from "Kind namespace/name", or "Kind name", to a merge patch on that object, which is made if it
// is not there. A kind that apiVersions lacks is written Kind.group. null removes a field, or the object. "40m ago" is a
// time before the gather. Lines may be indented by tabs. These keys are short for something longer:
//
//	created, labels, annotations   the fields of metadata
//	owner: Kind name               its controller, in the same namespace
//	conditions: [[type, status, reason, message]]
//	warning: [reason, message]     an event that is still repeated
//	since                          when its conditions, warning and state began; 40m ago unless given
//
// A Pod is running and ready, unless one of the keys in pod.go gives it another state. The kind App is a Deployment,
// with the ReplicaSet NAME-7c9d and the pod NAME-7c9d-x2x4z, labelled app=NAME. Its patch is the pod's.
package sketch

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"inquest/index"
	"inquest/internal/demo"
)

// apiVersions holds the API version of each kind that a sketch may name without its group.
var apiVersions = func() map[string]string {
	table := map[string]string{}
	for version, kinds := range map[string]string{
		"v1": `Pod Node Namespace Event Secret ConfigMap Service ServiceAccount PersistentVolume PersistentVolumeClaim
			ResourceQuota LimitRange Endpoints`,
		"apps/v1":                              "Deployment ReplicaSet DaemonSet StatefulSet",
		"batch/v1":                             "Job CronJob",
		"networking.k8s.io/v1":                 "NetworkPolicy",
		"storage.k8s.io/v1":                    "StorageClass CSINode VolumeAttachment",
		"admissionregistration.k8s.io/v1":      "ValidatingWebhookConfiguration",
		"apiregistration.k8s.io/v1":            "APIService",
		"apiserver.openshift.io/v1":            "APIRequestCount",
		"config.openshift.io/v1":               "ClusterOperator ClusterVersion Proxy Scheduler OAuth ImageDigestMirrorSet",
		"machine.openshift.io/v1beta1":         "Machine",
		"machineconfiguration.openshift.io/v1": "MachineConfig MachineConfigPool KubeletConfig MachineOSBuild",
		"metal3.io/v1alpha1":                   "BareMetalHost",
		"operator.openshift.io/v1":             "IngressController DNS",
		"operators.coreos.com/v1alpha1":        "Subscription InstallPlan ClusterServiceVersion CatalogSource OperatorGroup",
		"route.openshift.io/v1":                "Route",
	} {
		for kind := range strings.FieldsSeq(kinds) {
			table[kind] = version
		}
	}
	return table
}()

// Of returns the change that writes some sketches, in order. That panics on a sketch that is not well formed.
func Of(sketches ...string) func(*demo.Cluster) {
	return func(c *demo.Cluster) {
		for _, text := range sketches {
			var document yaml.Node
			if err := yaml.Unmarshal([]byte(strings.ReplaceAll(text, "\t", "  ")), &document); err != nil {
				panic(fmt.Sprintf("%v in the sketch\n%s", err, text))
			}
			for _, mapping := range document.Content {
				for i := 0; i < len(mapping.Content); i += 2 {
					write(c, mapping.Content[i].Value, mapping.Content[i+1])
				}
			}
		}
	}
}

// Cluster returns a healthy cluster, with the nodes master-0 to 2 and worker-0 to 2, and the sketches written into it.
func Cluster(sketches ...string) *demo.Cluster {
	c := demo.New(0, "4.14.8")
	Of(sketches...)(c)
	return c
}

// Ref names the object of a heading such as "Secret shop/tls". For an App, that is its pod.
func Ref(heading string) index.Ref {
	id := identify(heading)
	if id.kind == "App" {
		return index.RefTo("Pod", id.namespace, id.name+podSuffix)
	}
	r := index.Ref{Kind: id.kind, Namespace: id.namespace, Name: id.name}
	if group, _, versioned := strings.Cut(id.apiVersion, "/"); versioned {
		r.Group = group
	}
	return r
}

// An identity names an object.
type identity struct{ apiVersion, kind, namespace, name string }

func identify(heading string) identity {
	fullKind, path, _ := strings.Cut(heading, " ")
	kind, group, _ := strings.Cut(fullKind, ".")
	id := identity{apiVersion: apiVersions[kind], kind: kind, name: path}
	if group != "" {
		id.apiVersion = group + "/v1"
	}
	if namespace, name, ok := strings.Cut(path, "/"); ok {
		id.namespace, id.name = namespace, name
	}
	if id.name == "" || id.apiVersion == "" && kind != "App" {
		panic("a sketch cannot name " + heading)
	}
	return id
}

func write(c *demo.Cluster, heading string, body *yaml.Node) {
	id := identify(heading)
	var patch demo.Map
	if err := body.Decode(&patch); err != nil {
		panic(fmt.Sprintf("%s: %v", heading, err))
	}
	if patch == nil {
		c.Remove(id.kind, id.namespace, id.name)
		return
	}
	setTimes(c, patch)
	since, dated := take[time.Time](patch, "since")
	if !dated {
		since = c.Ago(40)
	}
	e := entry{Cluster: c, patch: patch, since: since}
	switch id.kind {
	case "App":
		e.writeApp(id.namespace, id.name)
	case "Pod":
		e.writePod(id.namespace, id.name, id.name)
	default:
		e.writeObject(objectOf(c, id))
	}
}

func objectOf(c *demo.Cluster, id identity) demo.Map {
	if id.namespace != "" {
		c.Object("Namespace", "", id.namespace)
	}
	object := c.Object(id.kind, id.namespace, id.name)
	object["apiVersion"] = id.apiVersion
	return object
}

// An entry is what a sketch says of one object. Each short key is taken out of the patch as it is carried out.
type entry struct {
	*demo.Cluster
	patch demo.Map
	since time.Time
}

func (e entry) writeObject(object demo.Map) {
	metadata := demo.Map{}
	for short, field := range map[string]string{
		"created": "creationTimestamp", "labels": "labels", "annotations": "annotations",
	} {
		if value, ok := take[any](e.patch, short); ok {
			metadata[field] = value
		}
	}
	merge(object, demo.Map{"metadata": metadata})
	if heading, ok := take[string](e.patch, "owner"); ok {
		owner := identify(heading)
		demo.At(object, "metadata")["ownerReferences"] = demo.List{
			demo.Map{"apiVersion": owner.apiVersion, "kind": owner.kind, "name": owner.name, "controller": true},
		}
	}
	conditions, _ := take[demo.List](e.patch, "conditions")
	for _, condition := range conditions {
		words := wordsOf(condition)
		status := strings.ToUpper(words[1][:1]) + words[1][1:] // YAML reads True as a boolean
		demo.SetCondition(object, words[0], status, e.since, words[2], words[3])
	}
	if warning, ok := take[demo.List](e.patch, "warning"); ok {
		e.warn(object, wordsOf(warning)[0], wordsOf(warning)[1])
	}
	merge(object, e.patch)
}

func (e entry) warn(object demo.Map, reason, message string) {
	namespace, _ := demo.At(object, "metadata")["namespace"].(string)
	name := demo.NameOf(object)
	event := e.Create("Event", cmp.Or(namespace, "default"), name+"."+strings.ToLower(reason), e.since)
	merge(event, demo.Map{
		"involvedObject": demo.Map{
			"apiVersion": object["apiVersion"], "kind": object["kind"], "namespace": namespace, "name": name,
		},
		"type": "Warning", "reason": reason, "message": message,
		"firstTimestamp": e.since, "lastTimestamp": e.Ago(1), "count": 6,
	})
}

// take removes a key from a patch, and returns its value.
func take[T any](patch demo.Map, key string) (value T, ok bool) {
	found, ok := patch[key]
	if ok {
		value = found.(T)
		delete(patch, key)
	}
	return value, ok
}

// wordsOf gives the items of a short list as text. Those left out are "".
func wordsOf(list any) (words [4]string) {
	for i, item := range list.(demo.List) {
		words[i] = fmt.Sprint(item)
	}
	return words
}

// setTimes returns value with a time in place of each text such as "40m ago".
func setTimes(c *demo.Cluster, value any) any {
	switch value := value.(type) {
	case demo.Map:
		for key, inner := range value {
			value[key] = setTimes(c, inner)
		}
	case demo.List:
		for i, inner := range value {
			value[i] = setTimes(c, inner)
		}
	case string:
		amount, isTime := strings.CutSuffix(value, " ago")
		if ago, err := time.ParseDuration(amount); isTime && err == nil {
			return c.Now.Add(-ago)
		}
	}
	return value
}

// merge applies a JSON merge patch.
func merge(object, patch demo.Map) {
	for key, value := range patch {
		switch value := value.(type) {
		case nil:
			delete(object, key)
		case demo.Map:
			if _, isMap := object[key].(demo.Map); !isMap {
				object[key] = demo.Map{}
			}
			merge(object[key].(demo.Map), value)
		default:
			object[key] = value
		}
	}
}
