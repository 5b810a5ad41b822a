package report

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"inquest/index"
)

// An interval is an item of OpenShift CI's interval format.
type interval struct {
	Level   string `json:"level"`
	Source  string `json:"source"`
	Display bool   `json:"display"`
	Locator struct {
		Type string            `json:"type"`
		Keys map[string]string `json:"keys"`
	} `json:"locator"`
	Message struct {
		Reason       string            `json:"reason"`
		Cause        string            `json:"cause"`
		HumanMessage string            `json:"humanMessage"`
		Annotations  map[string]string `json:"annotations"`
	} `json:"message"`
	From string `json:"from"`
	To   string `json:"to"`
}

var intervalSources = map[index.Source]string{
	index.SourceEvent: "KubeEvent", index.SourceOperator: "OperatorState", index.SourceVersion: "OperatorState",
	index.SourcePool: "NodeState", index.SourceNode: "NodeState", index.SourcePod: "PodState", index.SourceRevision: "PodState",
	index.SourceCert: "Certificate", index.SourceAlert: "Alert", index.SourceLog: "PodLog", index.SourceAudit: "AuditLog",
	index.SourceObject: "ObjectState", index.SourceChange: "ConfigChange",
}

// Intervals writes entries in OpenShift CI's format. A condition lasts as long as its span does.
func (r *Report) Intervals(w io.Writer, entries []*index.Entry) error {
	j := &jsonWriter{w: w}
	j.text(`{"items": `)
	writeArray(j, entries, r.interval)
	j.text(`, "archives": `)
	writeArray(j, r.Names(), r.Mask)
	j.text("}\n")
	return j.err
}

func (r *Report) interval(e *index.Entry) (out interval) {
	out.Level, out.Source, out.Display = [...]string{"Info", "Warning", "Error"}[e.Severity], intervalSources[e.Source], e.Severity > index.Info
	out.Locator.Type, out.Locator.Keys = locator(e)
	out.Message.Reason, out.Message.HumanMessage, out.Message.Annotations = r.Mask(e.Reason), r.Mask(e.Message), map[string]string{}
	end := e.End
	if e.Condition != "" {
		out.Message.Annotations["condition"], out.Message.Annotations["status"] = e.Condition, e.Status
		out.Display = out.Display || e.Status == index.True && (e.Condition == "Progressing" || e.Condition == "Updating")
		for _, s := range r.SpansOf(e.Object) {
			if s.Condition == e.Condition && s.Status == e.Status && s.Reason != index.NoRecord && s.From <= e.Time.Add(2*time.Second) && s.To >= e.Time {
				end = s.To
			}
		}
	}
	if phase := nodePhases[e.Reason]; phase != "" && isStep(e) {
		out.Message.Annotations["phase"], out.Display, end = phase, true, r.endOfPhase(e)
	}
	if e.Source == index.SourceEvent && e.Count > pathologicalCount {
		out.Message.Annotations["pathological"], out.Display = "true", true
	}
	if e.Source == index.SourceAlert {
		out.Message.Annotations["alertstate"], out.Message.Annotations["severity"] = r.alertState(e)
		out.Display = e.Reason != "Watchdog"
	}
	if e.Count > 1 {
		out.Message.Annotations["count"] = strconv.Itoa(e.Count)
	}
	out.From, out.To = e.Time.UTC().Format(time.RFC3339), end.UTC().Format(time.RFC3339)
	return out
}

// pathologicalCount is how often CI lets an event repeat.
const pathologicalCount = 20

// nodePhases gives CI's name for the phase that each step of a node's update begins.
var nodePhases = map[string]string{"Targeted": "Update", "Drain": "Drain", "Reboot": "Reboot"}

func isStep(e *index.Entry) bool {
	return e.Source == index.SourcePool && e.Object.Kind == "Node" && e.Condition == ""
}

// endOfPhase returns when a step was over: a drain at the next step, and the others when the node was done.
func (r *Report) endOfPhase(step *index.Entry) index.Time {
	for _, e := range r.EntriesOf(step.Object) {
		if isStep(e) && e.Time > step.Time && (step.Reason == "Drain" || e.Reason == "Done" || e.Reason == "Targeted") {
			return e.Time
		}
	}
	if n := r.Node(step.Node); n != nil && n.IsUpdating() {
		return max(r.Now, step.End)
	}
	return step.End
}

// alertState prefers the alert's own label, which an alert that only an earlier gather has no longer gives.
func (r *Report) alertState(e *index.Entry) (state, severity string) {
	state, _, _ = strings.Cut(e.Message, ":")
	for _, alert := range r.Alerts {
		if alert.Entry.ID == e.ID && alert.Labels["severity"] != "" {
			return state, alert.Labels["severity"]
		}
	}
	return state, [...]string{"info", "warning", "critical"}[e.Severity]
}

func locator(e *index.Entry) (kind string, keys map[string]string) {
	o := e.Object
	keys = map[string]string{"namespace": o.Namespace, "node": e.Node, cmp.Or(strings.ToLower(o.Kind), "name"): o.Name}
	kind = "Kind"
	switch {
	case e.Source == index.SourceAlert:
		kind, keys["alert"] = "Alert", e.Reason
	case o.Kind == "Pod" && e.Source != index.SourceEvent && e.Actor != "":
		kind, keys["container"] = "Container", e.Actor
	case slices.Contains([]string{"Pod", "Node", "Machine", "ClusterOperator", "ClusterVersion"}, o.Kind):
		kind = o.Kind
	}
	if e.Source == index.SourceEvent {
		keys["hmsg"] = e.HMsg()
	}
	for key, value := range keys {
		if value == "" {
			delete(keys, key)
		}
	}
	return kind, keys
}
