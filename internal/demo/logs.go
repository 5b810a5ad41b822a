package demo

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"
)

type logLine struct {
	at   time.Time
	text string
}

const podLogTime = "2006-01-02T15:04:05.000000000Z"

// Klog formats a line as Kubernetes components do. level is I, W, E or F.
func Klog(level string, at time.Time, message string) string {
	return fmt.Sprintf("%s%s       1 controller.go:%d] %s", level, at.UTC().Format("0102 15:04:05.000000"),
		100+len(message)%200, message)
}

func containerOf(pod Map) string { return ListAt(pod, "spec", "containers")[0].(Map)["name"].(string) }

// Write adds lines to the current or previous log of a pod's first container.
func (c *Cluster) Write(pod Map, file string, when time.Time, lines string) {
	container := containerOf(pod)
	path := fmt.Sprintf("namespaces/%s/pods/%s/%s/%[3]s/logs/%s.log", text(pod, "metadata", "namespace"), NameOf(pod),
		container, file)
	for line := range strings.SplitSeq(lines, "\n") {
		c.logs[path] = append(c.logs[path], logLine{when, when.UTC().Format(podLogTime) + " " + line})
	}
}

// Log adds a klog line to a pod's current log.
func (c *Cluster) Log(pod Map, level string, when time.Time, message string) {
	c.Write(pod, "current", when, Klog(level, when, message))
}

// Journal adds a line to a master's journal.
func (c *Cluster) Journal(node, unit string, when time.Time, payload string) {
	path := "host_service_logs/masters/" + unit + "_service.log"
	host, _, _ := strings.Cut(node, ".")
	c.logs[path] = append(c.logs[path], logLine{when,
		fmt.Sprintf("%s %s %s[1354]: %s", when.UTC().Format("Jan 02 15:04:05.000000"), host, unit, payload)})
}

// Spread returns n times from one to another.
func Spread(from, to time.Time, n int) []time.Time {
	times := make([]time.Time, n)
	for i := range times {
		times[i] = from.Add(to.Sub(from) / time.Duration(max(n-1, 1)) * time.Duration(i))
	}
	return times
}

// An Event is something that a component reports, Count times from At to Until.
type Event struct {
	About           Map
	Reason, Message string
	Warning         bool
	At, Until       time.Time
	Count           int
	// Sender is the pod that logs each occurrence. Without one, the kubelet of Host sends it.
	Sender Map
	Host   string
}

const eventLifetime = 3 * time.Hour

// Emit logs the event, and stores it unless it has expired by the gather.
func (c *Cluster) Emit(e Event) {
	e.Count, e.Until = max(e.Count, 1), cmp.Or(e.Until, e.At)
	kind, namespace, eventType := e.About["kind"].(string), text(e.About, "metadata", "namespace"), "Normal"
	if e.Warning {
		eventType = "Warning"
	}
	source := Map{"component": "kubelet", "host": e.Host}
	if e.Sender != nil {
		source = Map{"component": containerOf(e.Sender)}
		for _, when := range Spread(e.At, e.Until, e.Count) {
			c.Log(e.Sender, "I", when, fmt.Sprintf(
				`Event(v1.ObjectReference{Kind:%q, Namespace:%q, Name:%q, UID:"", APIVersion:%q, ResourceVersion:"", FieldPath:""}): type: '%s' reason: '%s' %s`,
				kind,
				namespace,
				NameOf(e.About),
				apiVersions[kind],
				eventType,
				e.Reason,
				e.Message,
			))
		}
	}
	if c.Now.Sub(e.Until) > eventLifetime {
		return
	}
	event := c.Create("Event", cmp.Or(namespace, "default"),
		fmt.Sprintf("%s.%x", NameOf(e.About), e.At.UnixNano()+int64(len(c.objects))), e.At)
	event["involvedObject"] = Map{"apiVersion": apiVersions[kind], "kind": kind, "name": NameOf(e.About),
		"namespace": namespace}
	event["firstTimestamp"], event["lastTimestamp"], event["count"] = e.At, e.Until, e.Count
	event["reason"], event["message"], event["type"], event["source"] = e.Reason, e.Message, eventType, source
}

// Audit adds an audit.k8s.io/v1 record of a finished request for a Secret or ConfigMap.
func (c *Cluster) Audit(when time.Time, user, agent, verb string, object Map, code int) {
	resource, namespace := strings.ToLower(object["kind"].(string))+"s", text(object, "metadata", "namespace")
	stamp := when.UTC().Format("2006-01-02T15:04:05.000000Z")
	path := "audit_logs/kube-apiserver/" + c.Masters[c.rng.IntN(len(c.Masters))] + "-audit.log"
	c.logs[path] = append(c.logs[path], logLine{when,
		fmt.Sprintf(`{"kind":"Event","apiVersion":"audit.k8s.io/v1","level":"Metadata","auditID":%q,`+
			`"stage":"ResponseComplete","requestURI":"/api/v1/namespaces/%s/%s/%s","verb":%q,"user":{"username":%q,"groups":["system:authenticated"]},`+
			`"sourceIPs":["192.0.2.10"],"userAgent":%q,"objectRef":{"resource":%[3]q,"namespace":%[2]q,"name":%[4]q,"apiVersion":"v1"},`+
			`"responseStatus":{"metadata":{},"code":%[8]d},"requestReceivedTimestamp":%[9]q,"stageTimestamp":%[9]q}`,
			c.uid(), namespace, resource, NameOf(object), verb, user, agent, code, stamp)})
}

// DropLogs removes the logs whose path holds fragment.
func (c *Cluster) DropLogs(fragment string) {
	maps.DeleteFunc(c.logs, func(path string, _ []logLine) bool { return strings.Contains(path, fragment) })
}

// SetFile adds or replaces a file.
func (c *Cluster) SetFile(path, content string) { c.extra[path] = []byte(content) }

// RemoveFile takes away a file that SetFile added, or the version file.
func (c *Cluster) RemoveFile(path string) { delete(c.extra, path) }

// SetJSON adds or replaces a JSON file.
func (c *Cluster) SetJSON(path string, v any) {
	c.extra[path], _ = json.Marshal(v) // maps and lists of plain values always encode
}

// Alert adds a firing or pending alert.
func (c *Cluster) Alert(name, severity, state string, since time.Time, labels Map, description string) {
	labels["alertname"], labels["severity"] = name, severity
	c.alerts = append(c.alerts, Map{"labels": labels, "annotations": Map{"description": description}, "state": state,
		"activeAt": since})
	c.SetJSON("monitoring/prometheus/rules.json",
		Map{"status": "success", "data": Map{"groups": List{Map{"rules": List{Map{"alerts": c.alerts}}}}}})
}
