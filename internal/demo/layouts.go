package demo

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
)

// podLog is a container's log, taken from the must-gather layout.
type podLog struct {
	namespace, pod, container string
	previous                  bool
	text                      []byte
}

func (c *Cluster) podLogs() (logs []podLog) {
	for path, text := range c.Files() {
		// namespaces/NS/pods/POD/C/C/logs/NAME.log
		if parts := strings.Split(strings.TrimPrefix(path, Root), "/"); len(parts) == 8 && parts[6] == "logs" {
			logs = append(
				logs,
				podLog{namespace: parts[1], pod: parts[3], container: parts[4], previous: parts[7] == "previous.log", text: text},
			)
		}
	}
	return logs
}

func toJSON(v any) []byte {
	text, _ := json.MarshalIndent(v, "", "    ") // maps and lists of plain values always encode
	return text
}

func plural(kind string) string {
	return strings.NewReplacer("proxys", "proxies", "classs", "classes").Replace(strings.ToLower(kind) + "s")
}

// GatherExtra writes the cluster out as OpenShift CI's gather-extra step does: one List for each kind, and no Secrets.
func (c *Cluster) GatherExtra() Files {
	const root = "gather-extra/artifacts/"
	files, lists := Files{}, map[string]List{}
	for _, k := range c.keys("") {
		if k.kind != "Secret" {
			lists[plural(k.kind)] = append(lists[plural(k.kind)], c.objects[k])
		}
	}
	for name, items := range lists {
		files[root+name+".json"] = toJSON(Map{"apiVersion": "v1", "kind": "List", "items": items})
	}
	for _, log := range c.podLogs() {
		name := log.namespace + "_" + log.pod + "_" + log.container
		if log.previous {
			name += "_previous"
		}
		files[root+"pods/"+name+".log"] = log.text
	}
	return files
}

// insightsPlaces gives where an Insights archive keeps each kind. A name without an extension is a folder.
var insightsPlaces = map[string]string{
	"ClusterVersion": "version.json", "Infrastructure": "infrastructure.json", "ClusterOperator": "clusteroperator",
	"Node": "node", "MachineConfigPool": "machineconfigpools", "MachineConfig": "machineconfigs", "Pod": "pod",
	"Machine": "machines", "PodDisruptionBudget": "pdbs",
}

// Insights writes the cluster out as the Insights operator does: a few kinds, which the objects do not state;
// only the pods that are not ready, with their logs; and warnings without their objects.
func (c *Cluster) Insights() Files {
	files, warnings, unready := Files{}, map[string]List{}, map[string]bool{}
	for _, k := range c.keys("") {
		object := maps.Clone(c.objects[k])
		delete(object, "kind")
		delete(object, "apiVersion")
		switch place := insightsPlaces[k.kind]; {
		case k.kind == "Event" && object["type"] == "Warning":
			warnings[k.namespace] = append(warnings[k.namespace], Map{
				"namespace": k.namespace, "lastTimestamp": object["lastTimestamp"],
				"reason": object["reason"], "message": object["message"], "type": "Warning",
			})
		case place == "", k.kind == "Pod" && isWell(object):
		case strings.HasSuffix(place, ".json"):
			files["config/"+place] = toJSON(object)
		default:
			unready[k.name] = k.kind == "Pod"
			files[path.Join("config", place, k.namespace, k.name+".json")] = toJSON(object)
		}
	}
	for namespace, items := range warnings {
		files["events/"+namespace+".json"] = toJSON(Map{"items": items})
	}
	for _, log := range c.podLogs() {
		name := log.container + "_current.log"
		if log.previous {
			name = log.container + "_previous.log"
		}
		if unready[log.pod] {
			files[path.Join("config/pod", log.namespace, "logs", log.pod, name)] = log.text
		}
	}
	files["insights-operator/gathers.json"] = toJSON(Map{"status_reports": List{}})
	return files
}

func isWell(pod Map) bool {
	isReady := func(item any) bool { return item.(Map)["type"] == "Ready" && item.(Map)["status"] == "True" }
	return text(pod, "status", "phase") == "Succeeded" || slices.ContainsFunc(ListAt(pod, "status", "conditions"), isReady)
}
